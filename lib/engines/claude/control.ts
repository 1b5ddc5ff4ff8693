import { asObject, asString, type Json } from '../../protocol/json.js';
import type { Launch } from '../engine.js';
import type { Wire } from '../vendor/dialogue.js';
import { elicit } from '../vendor/elicitation.js';
import { OWN_TOOL_SECONDS } from '../vendor/prompts.js';
import { canUseTool } from './permissions.js';

const NOTE_CALLBACK = 'note';

/** The requests and responses that go both ways beside the conversation. The CLI takes them in order. */
export class Control {
  readonly #launch: Launch;
  readonly #wire: Wire;
  readonly #pending = new Map<string, (response: Json, error?: string) => void>();
  #requests = 0;

  constructor(launch: Launch, wire: Wire) {
    this.#launch = launch;
    this.#wire = wire;
    this.request({
      subtype: 'initialize',
      hooks: { SessionStart: [{ matcher: 'compact', hookCallbackIds: [NOTE_CALLBACK] }] },
      appendSystemPrompt: launch.instructions,
      // Otherwise an adopted conversation keeps the system prompt that it began with.
      systemPromptSnapshot: false,
    });
  }

  request(request: Json, settle?: (response: Json, error?: string) => void): void {
    const id = `oct-${++this.#requests}`;
    if (settle) this.#pending.set(id, settle);
    this.#wire.write({ type: 'control_request', request_id: id, request });
  }

  /** Given this way, the server's key reaches no argument list. If it fails, the CLI goes on without it. */
  addOwnTools(): void {
    const oct = { type: 'stdio', ...this.#launch.tools, alwaysLoad: true, timeout: OWN_TOOL_SECONDS * 1000 };
    this.request({ subtype: 'mcp_set_servers', servers: { oct } }, ({ errors }, refusal) => {
      const cause = refusal ?? asString(asObject(errors).oct);
      const text = `Claude Code could not start oct-mcp (${cause}), so the agent has no recall, status or approval tool; see if it runs in a terminal.`;
      if (cause) this.#wire.emit({ type: 'notice', text });
    });
  }

  receive(record: Json): void {
    const id = asString(record.request_id);
    if (record.type === 'control_request') this.#serve(id, asObject(record.request));
    else if (record.type === 'control_cancel_request') this.#wire.prompts.withdraw((key) => key === id);
    else this.#settle(asObject(record.response));
  }

  #settle({ request_id: id, subtype, response, error }: Json): void {
    const settle = this.#pending.get(asString(id));
    this.#pending.delete(asString(id));
    settle?.(asObject(response), subtype === 'success' ? undefined : asString(error) || 'refused');
  }

  #serve(id: string, request: Json): void {
    const prompts = this.#wire.prompts.of(request.agent_id);
    const respond = (body: Json): void =>
      this.#wire.write({ type: 'control_response', response: { request_id: id, ...body } });
    const reply = (response: Json): void => respond({ subtype: 'success', response });
    switch (request.subtype) {
      case 'can_use_tool':
        return canUseTool(prompts, id, request, reply);
      case 'hook_callback':
        return reply({ hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext: this.#launch.note() } });
      case 'elicitation': {
        const { mcp_server_name: server, message, url, requested_schema: schema } = request;
        const form = {
          server: asString(server),
          message: asString(message),
          url: asString(url),
          schema: asObject(schema),
        };
        return elicit(prompts, id, form, reply);
      }
      default:
        return respond({ subtype: 'error', error: `oct does not handle ${asString(request.subtype)}.` });
    }
  }
}
