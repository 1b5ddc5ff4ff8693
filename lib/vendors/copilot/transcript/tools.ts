import { asObject, asString, type Json, parseJson } from '../../../protocol/json.js';
import { type Call, displayed, type TaskChange } from '../../../transcripts/passage.js';
import { callFromTable, type ToolTable } from '../../../transcripts/tool-table.js';

const TOOLS: ToolTable = {
  kinds: {
    command: ['bash', 'powershell', 'read_bash', 'read_powershell', 'local_shell'],
    read: ['view'],
    edit: ['edit', 'create', 'apply_patch'],
    search: ['grep', 'rg', 'glob'],
    web: ['web_fetch', 'web_search'],
    helper: ['task', 'read_agent'],
    plan: ['update_todo'],
  },
  file: ['path'],
  before: ['old_str'],
  after: ['new_str', 'file_text'],
};
const TOKEN = /'(?:[^']|'')*'|\w+|[();]/g;

/** `request` is one of a message's `toolRequests`, or a command that the user ran. */
export function callOf({ toolCallId, name, toolName, arguments: given }: Json): Call {
  const input = typeof given === 'string' ? (parseJson(given) ?? given) : given;
  const call = callFromTable(TOOLS, { id: asString(toolCallId), tool: asString(name ?? toolName), input });
  const { todos, query } = asObject(input);
  // These tools poll a command that is already running.
  if (call.tool.startsWith('read_')) call.command = undefined;
  if (call.kind === 'plan') call.plan = displayed(asString(todos));
  const tasks = call.tool === 'sql' ? taskChanges(asString(query)) : [];
  return tasks.length > 0 ? { ...call, kind: 'plan', tasks } : call;
}

/** Copilot keeps its to-do list in an SQL table. This understands the statements that add tasks or set their status. */
function taskChanges(sql: string): TaskChange[] {
  return split(sql.match(TOKEN) ?? [], ';').flatMap((tokens) => {
    const words = tokens.map((token) => token.toLowerCase());
    const table = words.indexOf('todos');
    if (words[0] === 'insert' && words[table - 1] === 'into') {
      const [columns = [], ...rows] = split(tokens.slice(table + 1), ')').map((row) => row.slice(row.indexOf('(') + 1));
      return rows
        .filter((row) => row.length === columns.length)
        .map((row) => {
          const value = (column: string): string => unquoted(row[columns.indexOf(column)]);
          return { id: value('id'), text: value('title'), status: statusOf(value('status') || 'pending') };
        });
    }
    const [set, where] = [words.indexOf('status'), words.indexOf('where')];
    if (words[0] !== 'update' || table !== 1 || set < 0 || set > where || words[where + 1] !== 'id') return [];
    const ids = tokens.slice(where).filter((token) => token.startsWith("'"));
    return ids.map((id) => ({ id: unquoted(id), text: '', status: statusOf(unquoted(tokens[set + 1])) }));
  });
}

function split(tokens: string[], separator: string): string[][] {
  const groups: string[][] = [[]];
  for (const token of tokens) {
    if (token === separator) groups.push([]);
    else groups.at(-1)!.push(token);
  }
  return groups;
}

function unquoted(token = ''): string {
  return token.replace(/^'|'$/g, '').replaceAll("''", "'");
}

function statusOf(status: string): string {
  return status === 'done' ? 'completed' : status;
}
