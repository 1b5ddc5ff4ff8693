import type { Server, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { LIMITS } from '../../lib/protocol/limits.js';

const owners = new WeakSet<Duplex>();

/** Call this once a connection has shown the owner's key. */
export function keepOpen(socket: Duplex): void {
  owners.add(socket);
}

/** At a full door the oldest connection that is not the owner's gives way, so that nobody can crowd the owner out. */
export function limitConnections(server: Server): void {
  const open = new Set<Socket>();
  server.on('connection', (socket) => {
    open.add(socket.once('close', () => open.delete(socket)));
    for (const oldest of open) {
      if (open.size <= LIMITS.connections) return;
      if (!owners.has(oldest)) open.delete(oldest.destroy());
    }
  });
}
