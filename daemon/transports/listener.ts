import { once } from 'node:events';
import type http from 'node:http';
import type { AddressInfo } from 'node:net';
import { hasCode, OctError } from '../../lib/protocol/errors.js';
import type { Daemon } from '../daemon.js';
import { errorResponse } from './http-errors.js';

const USUAL_PORT = 6280;
const FOREIGN = new OctError('forbidden', 'This Host or Origin is not allowed; set "publicUrl" in config.json for it.');

/** Any port is accepted, because an SSH tunnel may use a different one. No remote site can have these host names. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

/**
 * Listens on loopback, and refuses requests from other sites. fastify and ws are loaded on the first request, so that a
 * daemon that is used only through its socket starts sooner and uses less memory.
 */
export async function openListener(daemon: Daemon, server: http.Server): Promise<void> {
  let routes: Promise<http.RequestListener> | undefined;
  server.on('request', (request, response) => {
    if (isForeign(daemon, request)) {
      const { status, headers, body } = errorResponse(FOREIGN);
      return void response.writeHead(status, headers).end(body);
    }
    routes ??= import('./http.js').then(({ createRoutes }) => createRoutes(daemon));
    void routes.then((route) => route(request, response));
  });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => {});
    const refusal = isForeign(daemon, request) ? FOREIGN : undefined;
    void import('./websocket.js').then(({ upgrade }) => upgrade(daemon, { request, socket, head }, refusal));
  });
  daemon.connectionLimit.enforceOn(server);
  await listen(server, daemon.config().port);
}

export function urlOf(server: http.Server): string {
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function listen(server: http.Server, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? USUAL_PORT, '127.0.0.1'), 'listening');
  } catch (error) {
    if (!hasCode(error, 'EADDRINUSE', 'EACCES')) throw error;
    if (port === undefined) return listen(server, 0);
    throw new OctError(
      'no_daemon',
      `Port ${port} is not available; set another "port" in config.json, or 0 for any free one.`,
    );
  }
}

function isForeign(daemon: Daemon, { headers: { host = '', origin } }: http.IncomingMessage): boolean {
  const name = host.toLowerCase();
  const local = LOOPBACK.test(name);
  if (local && (origin === undefined || origin === `http://${name}`)) return false;
  const site = publicSite(daemon);
  return !site || !(local || name === site.host) || (origin !== undefined && origin !== site.origin);
}

/** If the config cannot be read, only loopback names are allowed. */
function publicSite(daemon: Daemon): URL | undefined {
  try {
    const { publicUrl } = daemon.config();
    return publicUrl === undefined ? undefined : new URL(publicUrl);
  } catch {
    return undefined;
  }
}
