// No permission mode of Claude Code's overrides the user's allow rules, not even `plan`.
import { asList, asObject, asObjects, asString, type Json } from '../../protocol/json.js';
import { READ_ONLY_REASON } from '../vendor/prompts.js';
import { isOwnTool } from './tools.js';

const READING_TOOLS = ['Read', 'Grep', 'Glob', 'WebFetch', 'WebSearch'];
const SCHEDULING_TOOLS = ['CronCreate', 'CronDelete', 'ScheduleWakeup'];
/** The helpers of a workflow do not come before the guard. */
const WITHHELD_TOOLS = [
  'Edit',
  'Write',
  'NotebookEdit',
  'EnterWorktree',
  'EnterPlanMode',
  'Workflow',
  ...SCHEDULING_TOOLS,
];
const COMMAND_TOOLS = 'Bash|PowerShell|Monitor';
/** A skill that is allowed may allow commands in its turn. */
const RUNS_COMMANDS = new RegExp(`^(${COMMAND_TOOLS}|Skill)\\b`);
/** A helper's definition can give it another mode, in which commands that write run unasked. */
const CAREFUL_MODES = ['default', 'dontAsk'];

/** They follow `--allowedTools`. */
export const READ_ONLY_ARGUMENTS = ['Grep', 'Glob', '--disallowedTools', ...WITHHELD_TOOLS];

/** The calls that a `PreToolUse` hook puts to the guard. Its refusal outranks every rule and every other hook. */
export const GUARDED_TOOLS = `^(mcp__.*|Agent|${COMMAND_TOOLS})$`;

/** Each rule that lets a command run becomes one that prompts, which outranks it. Takes the answer to `get_settings`. */
export function readOnlySettings(settings: Json): Json {
  const allowed = asList(asObject(asObject(settings.effective).permissions).allow);
  const flags = asObject(asObjects(settings.sources).find(({ source }) => source === 'flagSettings')?.settings);
  const ask = [
    ...asList(asObject(flags.permissions).ask),
    ...allowed.filter((rule) => RUNS_COMMANDS.test(asString(rule))),
  ];
  return {
    permissions: { ...asObject(flags.permissions), ask },
    sandbox: { ...asObject(flags.sandbox), autoAllowBashIfSandboxed: false },
  };
}

/** The tools that change nothing: the CLI's own, and those of which an MCP server says so in `mcp_status`. */
export function readingTools({ mcpServers }: Json = {}): Set<string> {
  const spelled = (name: unknown): string => asString(name).replace(/[^\w-]/g, '_');
  const ofServers = asObjects(mcpServers).flatMap((server) =>
    asObjects(server.tools)
      .filter(({ annotations }) => asObject(annotations).readOnly === true)
      .map((tool) => `mcp__${spelled(server.name)}__${spelled(tool.name)}`),
  );
  return new Set([...READING_TOOLS, ...ofServers]);
}

/** The hook's answer. What it lets by is left to the user's rules. */
export function guard(call: Json, reading: ReadonlySet<string>): Json {
  const refusal = { permissionDecision: 'deny', permissionDecisionReason: READ_ONLY_REASON };
  return mayPass(call, reading) ? {} : { hookSpecificOutput: { hookEventName: 'PreToolUse', ...refusal } };
}

function mayPass(
  { tool_name: name, tool_input: input, permission_mode: mode }: Json,
  reading: ReadonlySet<string>,
): boolean {
  const tool = asString(name);
  if (tool.startsWith('mcp__')) return isOwnTool(tool) || reading.has(tool);
  // An isolated helper gets a worktree, or a machine of its own.
  return tool === 'Agent' ? !asObject(input).isolation : CAREFUL_MODES.includes(asString(mode));
}
