// The tools with which an agent writes to its chat.
import type { Approval } from '../protocol/events.js';
import type { Params } from '../protocol/methods.js';
import { argumentsFor } from './arguments.js';
import type { ConnectionFor } from './connection.js';
import type { Tool } from './mcp-server.js';
import { REQUEST_USER_APPROVAL, SEND_STATUS_UPDATE } from './tool-definitions.js';

export function statusTool(connectionFor: ConnectionFor): Tool {
  return {
    definition: SEND_STATUS_UPDATE,
    async call(input, { meta }) {
      const { progress: percent, ...rest } = argumentsFor(SEND_STATUS_UPDATE, input);
      const { channel, session } = await connectionFor(meta);
      await channel.request('agent.status', { ...rest, percent, session } as Params<'agent.status'>);
      return 'Sent. Go on working.';
    },
  };
}

export function approvalTool(connectionFor: ConnectionFor): Tool {
  return {
    definition: REQUEST_USER_APPROVAL,
    blocks: true,
    async call(input, { meta, signal }) {
      const question = argumentsFor(REQUEST_USER_APPROVAL, input);
      const { channel, session } = await connectionFor(meta);
      signal.throwIfAborted();
      return describeAnswer(
        await channel.request('agent.ask', { ...question, session } as Params<'agent.ask'>, { signal }),
      );
    },
  };
}

function describeAnswer({ state, answer }: Approval): string {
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
