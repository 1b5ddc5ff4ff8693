// No permission mode of Claude Code's overrides the user's allow rules, not even `plan`.
import { asList, asObject, asObjects, asString, type Json } from '../../../protocol/json.js';
import { READ_ONLY_REASON } from '../../../engines/cli/prompts.js';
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
const APPROVING_EVENTS = ['PreToolUse', 'PermissionRequest'];
const NO_COMMANDS_REASON = 'This session is read-only, so commands and skills are off here. Use Read, Grep and Glob.';

/** They follow `--allowedTools`. */
export const READ_ONLY_ARGUMENTS = ['Grep', 'Glob', '--disallowedTools', ...WITHHELD_TOOLS];

/** The calls that a `PreToolUse` hook puts to the guard. Its refusal outranks every rule and every other hook. */
export const GUARDED_TOOLS = `^(mcp__.*|Agent|Skill|${COMMAND_TOOLS})$`;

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

/** The hook's answer. What it lets by is left to the user's rules. `hooks` is the answer to `get_hooks_listing`, if any. */
export function guard(call: Json, reading: ReadonlySet<string>, hooks: Json | undefined): Json {
  const reason = refusalOf(call, reading, hooks);
  const refusal = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason };
  return reason ? { hookSpecificOutput: refusal } : {};
}

function refusalOf(call: Json, reading: ReadonlySet<string>, hooks: Json | undefined): string | undefined {
  const tool = asString(call.tool_name);
  if (tool.startsWith('mcp__')) return isOwnTool(tool) || reading.has(tool) ? undefined : READ_ONLY_REASON;
  // An isolated helper gets a worktree, or a machine of its own.
  if (tool === 'Agent') return asObject(call.tool_input).isolation ? READ_ONLY_REASON : undefined;
  // A helper's definition can bring hooks and a permission mode of its own, and the listing does not show them.
  const couldBeApproved =
    call.agent_type || call.permission_mode !== 'default' || !hooks || hookMayApprove(hooks, tool);
  return couldBeApproved ? NO_COMMANDS_REASON : undefined;
}

/** An approval by a hook skips the CLI's own check that a command only reads, and oct is never asked. */
function hookMayApprove({ hooks, policy }: Json, tool: string): boolean {
  const { allDisabled, policyHookCount } = asObject(policy);
  // The listing only counts an organisation's hooks.
  if (policyHookCount) return true;
  const approving = asObjects(hooks).filter(({ event }) => APPROVING_EVENTS.includes(asString(event)));
  return !allDisabled && approving.some(({ matcher }) => mayMatch(asString(matcher), tool));
}

/** A matcher is a list of names, or else a pattern, which is taken to match. */
function mayMatch(matcher: string, tool: string): boolean {
  if (/^[\w|, -]+$/.test(matcher)) return matcher.split(/[|, ]+/).includes(tool);
  return !/^mcp__[^|]*$/.test(matcher);
}
