import { asObject, asObjects, asString, type Json } from '../../protocol/json.js';
import type { Permissions } from '../../protocol/sessions.js';
import { readQuestion, type Prompts, type Verdict } from '../vendor/prompts.js';
import { READ_ONLY_ARGUMENTS } from './read-only.js';
import { describeToolUse, isOwnTool, OWN_TOOLS } from './tools.js';

/** `full` is not `bypassPermissions`, which root may not use: oct says yes to the prompts instead. */
export function permissionArguments(permissions: Permissions): string[] {
  const mode = permissions === 'edits' || permissions === 'full' ? 'acceptEdits' : 'default';
  return [
    '--permission-mode',
    mode,
    '--allowedTools',
    OWN_TOOLS,
    ...(permissions === 'read-only' ? READ_ONLY_ARGUMENTS : []),
  ];
}

/** Answers a `can_use_tool` request, which is also how the agent's questions come. */
export function canUseTool(
  prompts: Prompts,
  key: string,
  request: Json,
  readingTools: ReadonlySet<string>,
  reply: (response: Json) => void,
): void {
  const tool = asString(request.tool_name);
  const input = asObject(request.input);
  if (isOwnTool(tool)) return reply({ behavior: 'allow', updatedInput: input });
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
  const use = { ...describeToolUse(tool, input), reads: readingTools.has(tool), needsPerson };
  prompts.permit(key, use, (verdict) => reply(respond(verdict, request)));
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
