import { asObject, asObjects, asString, type Json } from '../../protocol/json.js';
import type { Wire } from '../vendor/dialogue.js';
import { elicit } from '../vendor/elicitation.js';
import { readQuestion, type ToolUse, type Verdict } from '../vendor/prompts.js';
import { changedFiles, changeDiff, typedCommand } from './items.js';

/** The other decisions that Codex offers write a rule into the user's home, or end the turn. */
const DECISIONS = { allow: 'accept', always: 'acceptForSession', deny: 'decline' };

/** Answers one request of the server's. `item` is the running item that it is about, which alone holds a diff. */
export function serveRequest(wire: Wire, { id, method, params: body }: Json, item: Json): void {
  const params = asObject(body);
  const question = asString(params.reason) || undefined;
  const reply = (result: Json): void => wire.write({ id, result });
  const permit = (use: ToolUse, answer = ({ decision }: Verdict): Json => ({ decision: DECISIONS[decision] })): void =>
    wire.prompts.permit(id, { question, ...use }, (verdict) => reply(answer(verdict)));

  switch (method) {
    case 'item/commandExecution/requestApproval': {
      const host = asString(asObject(params.networkApprovalContext).host);
      const summary = host ? `Let a command reach ${host}` : 'Run a command';
      return permit({ summary, command: typedCommand(params.command ?? item.command) });
    }
    case 'item/fileChange/requestApproval':
      return permit({ summary: `Edit ${changedFiles(item) || 'files'}`, diff: changeDiff(item) });
    case 'item/permissions/requestApproval':
      return permit({ summary: 'Widen the sandbox', command: JSON.stringify(params.permissions) }, ({ decision }) => ({
        permissions: decision === 'deny' ? {} : params.permissions,
        scope: decision === 'always' ? 'session' : 'turn',
      }));
    case 'item/tool/requestUserInput': {
      const questions = asObjects(params.questions);
      return wire.prompts.ask(id, questions.map(readQuestion), (given) => {
        const answers = given.map((answer, index) => [asString(questions[index]!.id), { answers: [answer] }]);
        reply({ answers: Object.fromEntries(answers) });
      });
    }
    case 'mcpServer/elicitation/request': {
      const { codex_approval_kind: kind, tool_name: tool, tool_params: input } = asObject(params._meta);
      const [server, message] = [asString(params.serverName), asString(params.message)];
      if (kind === 'mcp_tool_call') {
        const summary = tool ? `Use ${server}: ${asString(tool)}` : message;
        return permit({ summary, command: JSON.stringify(input) }, answerToolCall);
      }
      return elicit(
        wire.prompts,
        id,
        { server, message, url: asString(params.url), schema: asObject(params.requestedSchema) },
        reply,
      );
    }
    default:
      return wire.write({ id, error: { code: -32601, message: `oct does not handle ${asString(method)}.` } });
  }
}

function answerToolCall({ decision }: Verdict): Json {
  if (decision === 'deny') return { action: 'decline' };
  return { action: 'accept', content: {}, ...(decision === 'always' && { _meta: { persist: 'session' } }) };
}
