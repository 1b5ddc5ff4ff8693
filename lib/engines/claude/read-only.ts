// No permission mode of Claude Code's overrides the user's allow rules, not even `plan`.
import { asList, asObject, asObjects, asString, type Json } from '../../protocol/json.js';
import { READ_ONLY_REASON } from '../vendor/prompts.js';
import { isOwnTool } from './tools.js';

const READING_TOOLS = ['Read', 'Grep', 'Glob', 'WebFetch', 'WebSearch'];
const WRITING_TOOLS = ['Edit', 'Write', 'NotebookEdit', 'EnterWorktree', 'CronCreate', 'CronDelete'];
const RUNS_COMMANDS = /^(Bash|PowerShell|Monitor)\b/;

/** They follow `--allowedTools`. */
export const READ_ONLY_ARGUMENTS = ['Grep', 'Glob', '--disallowedTools', ...WRITING_TOOLS];

/** The calls that a `PreToolUse` hook puts to the guard. Its refusal outranks every rule and every other hook. */
export const GUARDED_TOOLS = '^(mcp__.*|Agent)$';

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

/** The hook's answer. What it lets by is left to the user's rules. An isolated helper gets a worktree or a machine. */
export function guard({ tool_name: name, tool_input: input }: Json, reading: ReadonlySet<string>): Json {
  const tool = asString(name);
  if (tool === 'Agent' ? !asObject(input).isolation : isOwnTool(tool) || reading.has(tool)) return {};
  const refusal = { permissionDecision: 'deny', permissionDecisionReason: READ_ONLY_REASON };
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...refusal } };
}
