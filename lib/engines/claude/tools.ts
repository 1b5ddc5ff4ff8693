import { asString, type Json } from '../../protocol/json.js';
import { fileDiff, hunk } from '../vendor/diff.js';
import type { ToolUse } from '../vendor/prompts.js';

/** For each tool, what the agent is said to be doing, and the argument that completes the phrase. */
const ACTIVITIES = new Map<string, [verb: string, argument: string]>([
  ['Bash', ['Running', 'command']],
  ['Read', ['Reading', 'file_path']],
  ['Edit', ['Editing', 'file_path']],
  ['Write', ['Writing', 'file_path']],
  ['NotebookEdit', ['Editing', 'notebook_path']],
  ['Grep', ['Searching for', 'pattern']],
  ['Glob', ['Looking for', 'pattern']],
  ['WebFetch', ['Fetching', 'url']],
  ['WebSearch', ['Searching the web for', 'query']],
  ['Agent', ['Asking a helper:', 'description']],
  ['Skill', ['Using the skill', 'skill']],
]);

export const OWN_TOOLS = 'mcp__oct';

export function isOwnTool(tool: string): boolean {
  return tool.startsWith(`${OWN_TOOLS}__`);
}

export function describeActivity(tool: string, input: Json): string {
  const [verb, argument] = ACTIVITIES.get(tool) ?? [];
  return argument ? `${verb} ${asString(input[argument])}` : `Using ${toolName(tool)}`;
}

/** What a person must see before they allow a call. */
export function describeToolUse(tool: string, input: Json): ToolUse {
  const file = asString(input.file_path);
  switch (tool) {
    case 'Bash':
      return {
        summary: 'Run a command',
        question: asString(input.description) || undefined,
        command: asString(input.command),
      };
    case 'Edit':
      return {
        summary: `Edit ${file}${input.replace_all ? ', at every match' : ''}`,
        diff: fileDiff(hunk(asString(input.old_string), asString(input.new_string)), file),
      };
    case 'Write':
      return { summary: `Write all of ${file}`, diff: fileDiff(hunk('', asString(input.content)), file) };
    case 'Read':
      return { summary: `Read ${file}` };
    case 'ExitPlanMode':
      return { summary: 'Carry out this plan', question: asString(input.plan) };
    default:
      return { summary: `Use ${toolName(tool)}`, command: JSON.stringify(input) };
  }
}

function toolName(tool: string): string {
  return tool.replace(/^mcp__(.+?)__/, '$1: ');
}
