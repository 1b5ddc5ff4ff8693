import { readFileSync } from 'node:fs';
import { connect, type OnReadOpts, type Socket } from 'node:net';
import { basename, dirname } from 'node:path';
import type { OctPaths } from '../config/paths.js';
import { Channel } from '../protocol/channel.js';
import { hasCode, messageOf, OctError } from '../protocol/errors.js';
import { lineReader } from '../runtime/lines.js';

/** The least that any system allows for a socket's address. */
const ADDRESS_BYTES = 100;
const READ_BYTES = 256 * 1024;

/** Undefined if no daemon listens. */
export function openSocket({ socket: address }: OctPaths): Promise<Channel | undefined> {
  return new Promise((resolve, reject) => {
    const failed = (error: unknown): void => {
      if (hasCode(error, 'ENOENT', 'ECONNREFUSED', 'ENOTSOCK', 'EAGAIN', 'ECONNRESET')) resolve(undefined);
      else reject(new OctError('no_daemon', `${address} cannot be reached (${messageOf(error)}); check $OCT_HOME.`));
    };
    try {
      const channel: Channel = new Channel({ write: (line) => socket.write(line), close: () => socket.destroy() });
      const read = lineReader((line) => channel.receive(line));
      const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
      const socket = connectTo(address, { buffer, callback: (length) => (read(buffer.subarray(0, length)), true) });
      socket
        .on('error', failed)
        .on('close', () => channel.end())
        .once('connect', () => resolve(channel));
    } catch (error) {
      failed(error);
    }
  });
}

export function readOwnerKey({ token }: OctPaths): string {
  try {
    return readFileSync(token, 'utf8').trim();
  } catch (error) {
    throw new OctError(
      'unauthorized',
      `The owner key cannot be read (${messageOf(error)}); set $OCT_KEY, or end the process octd, and the next one makes a new key.`,
    );
  }
}

function connectTo(address: string, onread: OnReadOpts): Socket {
  if (Buffer.byteLength(address) <= ADDRESS_BYTES) return connect({ path: address, onread });
  // A relative address is short however long the path is, and the system resolves it before `connect` returns.
  const cwd = process.cwd();
  process.chdir(dirname(address));
  try {
    return connect({ path: basename(address), onread });
  } finally {
    process.chdir(cwd);
  }
}
