import type { FastifyReply, FastifyRequest } from 'fastify';
import type { SearchResult } from '../../lib/protocol/recall.js';
import { audit, auditedQuery } from '../audit.js';
import type { Daemon } from '../daemon.js';
import type { Call } from '../methods/method.js';
import { dispatch } from '../methods/table.js';
import { callOf } from './http-call.js';

export async function searchOverHttp(
  daemon: Daemon,
  params: { session: string; q?: unknown },
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<SearchResult> {
  let call: Call;
  try {
    call = callOf(daemon, request, reply);
  } catch (error) {
    const query = auditedQuery(params);
    await audit(daemon, undefined, { action: 'search', target: params.session, query, allowed: false });
    throw error;
  }
  const result = (await dispatch('recall.search', params, call)) as SearchResult;
  // oct's own clients add this hint themselves, but a plain HTTP client does not.
  const more = result.next && `There are more: repeat the request with before=${result.next}.`;
  return more ? { ...result, notice: result.notice ? `${result.notice} ${more}` : more } : result;
}
