import { asObject, asObjects, asString, type Json } from '../../../protocol/json.js';
import { describeCall } from '../../../transcripts/calls.js';
import { type Call, type CallKind, displayed, type Edit } from '../../../transcripts/passage.js';
import { replacementDiff } from '../../../transcripts/patches.js';

const TOOLS: [CallKind, string[]][] = [
  ['command', ['Bash', 'BashOutput', 'PowerShell']],
  ['read', ['Read', 'NotebookRead']],
  ['edit', ['Edit', 'MultiEdit', 'Write', 'NotebookEdit']],
  ['search', ['Grep', 'Glob', 'LS']],
  ['web', ['WebFetch', 'WebSearch', 'web_fetch', 'web_search']],
  ['helper', ['Agent', 'Task', 'SendMessage']],
  ['plan', ['TodoWrite', 'TaskCreate', 'TaskUpdate', 'ExitPlanMode', 'exit_plan_mode']],
];
const KINDS = new Map(TOOLS.flatMap(([kind, tools]) => tools.map((tool) => [tool, kind] as const)));

/** `block` is a `tool_use` block, and `folder` is the agent's working directory. */
export function callOf(block: Json, folder: string): Call {
  const tool = asString(block.name);
  const input = asObject(block.input);
  const kind = KINDS.get(tool) ?? 'other';
  const file = asString(input.file_path) || asString(input.notebook_path) || asString(input.path);
  const edits = kind === 'edit' && file ? editsOf(file, input) : undefined;
  const isReplacement = edits?.some(({ before }) => before !== undefined);
  const diffs = isReplacement && edits?.map(({ before = '', after = '' }) => replacementDiff(before, after));
  const call = describeCall(tool, diffs ? [file, diffs] : block.input, kind, asString(block.id));
  call.folder = folder;
  // BashOutput polls a command that is already running.
  if (tool === 'BashOutput') call.command = undefined;
  if (edits) call.edits = edits;
  else if (file && (kind === 'read' || tool === 'Grep')) call.reads = [file];
  else if (kind === 'plan') addPlan(call, input);
  return call;
}

function editsOf(path: string, input: Json): Edit[] {
  return (Array.isArray(input.edits) ? asObjects(input.edits) : [input]).map((edit) => ({
    path,
    before: typeof edit.old_string === 'string' ? edit.old_string : undefined,
    after: asString(edit.new_string ?? edit.content ?? edit.new_source),
  }));
}

function addPlan(call: Call, { todos, plan, taskId, subject, status }: Json): void {
  if (call.tool.startsWith('Task')) {
    call.tasks = [{ id: asString(taskId), text: asString(subject), status: asString(status) }];
  } else if (Array.isArray(todos)) {
    call.plan = asObjects(todos).map((todo) => ({ text: asString(todo.content), status: asString(todo.status) }));
  } else {
    call.plan = displayed(asString(plan));
  }
}
