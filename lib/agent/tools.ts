// The tools with which an agent writes to its chat.
import type { Approval } from '../protocol/events.js';
import type { Params } from '../protocol/methods.js';
import { argumentsFor } from './arguments.js';
import type { Reach } from './link.js';
import type { Tool } from './mcp-server.js';
import { REQUEST_USER_APPROVAL, SEND_STATUS_UPDATE } from './tool-definitions.js';

export function statusTool(reach: Reach): Tool {
  return {
    definition: SEND_STATUS_UPDATE,
    async call(input, { meta }) {
      const { progress: percent, ...rest } = argumentsFor(SEND_STATUS_UPDATE, input);
      const { channel, session } = await reach(meta);
      await channel.request('agent.status', { ...rest, percent, session } as Params<'agent.status'>);
      return 'Sent. Go on working.';
    },
  };
}

export function approvalTool(reach: Reach): Tool {
  return {
    definition: REQUEST_USER_APPROVAL,
    blocks: true,
    async call(input, { meta, signal }) {
      const question = argumentsFor(REQUEST_USER_APPROVAL, input);
      const { channel, session } = await reach(meta);
      signal.throwIfAborted();
      return verdictOf(await channel.request('agent.ask', { ...question, session } as Params<'agent.ask'>, { signal }));
    },
  };
}

function verdictOf({ state, answer }: Approval): string {
  switch (state) {
    case 'answered':
      return `The user answered: ${answer}`;
    case 'allowed':
      return 'The user approved.';
    case 'denied':
      return 'It was refused. Do not go ahead.';
    case 'expired':
      return 'Nobody answered in time, which is a refusal. Do not go ahead.';
    default:
      return 'The question was withdrawn unanswered. Do not go ahead.';
  }
}
