import { asList, asObject, asObjects, asString, type Json } from '../../protocol/json.js';
import type { Permissions } from '../../protocol/sessions.js';
import { readQuestion, type Prompts, type Verdict } from '../vendor/prompts.js';
import { describeToolUse } from './tools.js';

const OWN_TOOLS = 'mcp__oct';
const RUNS_COMMANDS = /^(Bash|PowerShell|Monitor)\b/;

/** `full` is not `bypassPermissions`, which root may not use: oct says yes to the prompts instead. */
export function permissionArguments(permissions: Permissions): string[] {
  const mode = permissions === 'edits' || permissions === 'full' ? 'acceptEdits' : 'default';
  const readOnly = ['Grep', 'Glob', '--disallowedTools', 'Edit', 'Write', 'NotebookEdit'];
  return ['--permission-mode', mode, '--allowedTools', OWN_TOOLS, ...(permissions === 'read-only' ? readOnly : [])];
}

/**
 * No permission mode overrides the user's allow rules, not even `plan`. So for a read-only process each one that
 * lets a command run becomes a rule that prompts, which outranks it. `settings` is the answer to `get_settings`.
 */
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

/** Answers a `can_use_tool` request, which is also how the agent's questions come. */
export function canUseTool(prompts: Prompts, key: string, request: Json, reply: (response: Json) => void): void {
  const tool = asString(request.tool_name);
  const input = asObject(request.input);
  if (tool.startsWith(`${OWN_TOOLS}__`)) return reply({ behavior: 'allow', updatedInput: input });
  if (tool === 'AskUserQuestion') {
    const questions = asObjects(input.questions);
    return prompts.ask(key, questions.map(readQuestion), (given, refusal) => {
      const answers = Object.fromEntries(given.map((answer, index) => [asString(questions[index]!.question), answer]));
      reply(given.length > 0 ? { behavior: 'allow', updatedInput: { ...input, answers } } : deny(refusal));
    });
  }
  const needsPerson =
    request.requires_user_interaction === true ||
    request.matched_ask_rule !== undefined ||
    ['rule', 'hook'].includes(asString(request.decision_reason_type));
  prompts.permit(key, { ...describeToolUse(tool, input), needsPerson }, (verdict) => reply(respond(verdict, request)));
}

function respond(verdict: Verdict, request: Json): Json {
  if (verdict.decision === 'deny') return deny(verdict.reason);
  const allow = { behavior: 'allow', updatedInput: asObject(request.input) };
  return verdict.decision === 'always' ? { ...allow, updatedPermissions: forThisProcess(request) } : allow;
}

/** The CLI offers to save a rule in the user's settings, and with a command also to allow every edit. */
function forThisProcess(request: Json): Json[] {
  const suggestions = asObjects(request.permission_suggestions);
  const rules = suggestions.filter(({ type }) => type === 'addRules');
  return (rules.length > 0 ? rules : suggestions).map((update) => ({ ...update, destination: 'session' }));
}

function deny(message: string | undefined): Json {
  return { behavior: 'deny', message: message || 'The user said no.' };
}
