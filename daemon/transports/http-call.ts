import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Daemon } from '../daemon.js';
import type { Call } from '../methods/method.js';
import { bearerKey } from './bearer.js';

/** Checks an HTTP request's key, and builds the Call that a method takes. */
export function callOf(daemon: Daemon, request: FastifyRequest, reply: FastifyReply): Call {
  const { access } = daemon.keys.check(bearerKey(request));
  if (access.role === 'owner') daemon.connectionLimit.exempt(request.raw.socket);
  const gone = new AbortController();
  reply.raw.once('close', () => reply.raw.writableFinished || gone.abort());
  return { daemon, access, caller: {}, transport: 'http', signal: gone.signal, progress: () => {} };
}
