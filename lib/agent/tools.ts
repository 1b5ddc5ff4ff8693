import { hasCode, OctError } from '../protocol/errors.js';
import type { Approval } from '../protocol/events.js';
import { rehearse, renderHits, renderShown } from '../protocol/hit-text.js';
import type { Json } from '../protocol/json.js';
import type { Params } from '../protocol/methods.js';
import { inOwnZone } from '../protocol/query.js';
import type { SearchRequest, ShowRequest } from '../protocol/recall.js';
import { CUT } from '../protocol/terms.js';
import type { Link } from './link.js';
import type { Tool, ToolDefinition } from './mcp-server.js';
import { RECALL, REQUEST_USER_APPROVAL, SEND_STATUS_UPDATE } from './tool-definitions.js';

/** The link for the conversation that a call comes from. */
export type Reach = (meta: Json) => Promise<Link>;

export function recallTool(reach: Reach): Tool {
  return {
    definition: RECALL,
    async call(input, { meta, signal }) {
      const given = argumentsFor(RECALL, input);
      const ask = async (): Promise<string> => ('show' in given ? show : search)(await reach(meta), given, signal);
      // It only reads, so a daemon that went away in the middle may be asked again.
      return ask().catch((error: unknown) => (hasCode(error, 'no_daemon') ? ask() : Promise.reject(error)));
    },
  };
}

async function search({ channel, session }: Link, given: Json, signal: AbortSignal): Promise<string> {
  const { query: q, kind, context: _context, offset: _offset, ...rest } = given;
  const request = { session, ...rest, q, kind: kind === undefined ? kind : [kind].flat() } as SearchRequest;
  const searching = channel.request('recall.search', inOwnZone(request), { signal });
  rehearse();
  const { results, transcriptFound, notice, next } = await searching;
  return paragraphs(
    renderHits(results) || (transcriptFound && 'Nothing matches. Try fewer or shorter words, or fewer filters.'),
    notice,
    results.some(({ text }) => text.includes(CUT)) && 'To read a hit in full, call with {"show": "ITS-ID"}.',
    next !== undefined && `There are more: repeat the call with ${JSON.stringify({ before: next })}.`,
  );
}

async function show({ channel, session: own }: Link, given: Json, signal: AbortSignal): Promise<string> {
  const { show: id, session = own, context, offset, maxChars, helpers } = given;
  const request = { id, session, context, offset, maxChars, helpers } as ShowRequest;
  const shown = await channel.request('recall.show', request, { signal });
  const rest = shown.nextOffset;
  return paragraphs(renderShown(shown), rest !== undefined && `For the rest, repeat the call with {"offset":${rest}}.`);
}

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

/** Only what the tool declares, less what a model writes for "not given". The daemon checks the values. */
function argumentsFor({ name, inputSchema: { properties } }: ToolDefinition, input: Json): Json {
  const unknown = Object.keys(input).find((key) => !Object.hasOwn(properties, key));
  if (unknown !== undefined) {
    throw new OctError(
      'invalid',
      `${name} has no argument "${unknown}"; it takes ${Object.keys(properties).join(', ')}.`,
    );
  }
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null && value !== ''));
}

function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
