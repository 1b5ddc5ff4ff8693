import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { compiledDirectory } from '../../lib/config/installation.js';
import { hasCode } from '../../lib/protocol/errors.js';

const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/**
 * The policy forbids inline code and other hosts. It allows no trusted type, so no script can insert a string as HTML.
 */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

/** The web chat's static files. They hold nothing private, so they need no key. */
export async function pageRoutes(app: FastifyInstance): Promise<void> {
  app.get('/', (request, reply) => sendFile(request, reply, 'index.html', 'no-cache'));
  app.get<{ Params: { name: string } }>('/assets/:name', (request, reply) => {
    if (!/^[\w-]+\.(js|css|svg)$/.test(request.params.name)) return reply.callNotFound();
    return sendFile(request, reply, `assets/${request.params.name}`, 'max-age=31536000, immutable');
  });
}

async function sendFile(request: FastifyRequest, reply: FastifyReply, name: string, caching: string): Promise<void> {
  const gzipped = request.headers['accept-encoding']?.includes('gzip');
  let body: Buffer;
  try {
    body = await readFile(path.join(compiledDirectory(), 'page', gzipped ? `${name}.gz` : name));
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
    reply.callNotFound();
    return reply;
  }
  return reply
    .headers({
      'content-type': MEDIA_TYPES[path.extname(name)],
      ...(gzipped && { 'content-encoding': 'gzip' }),
      vary: 'accept-encoding',
      'cache-control': caching,
      'content-security-policy': POLICY,
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
    })
    .send(body);
}
