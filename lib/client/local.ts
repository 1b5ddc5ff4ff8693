import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import path from 'node:path';
import type { OctPaths } from '../config/paths.js';
import { Channel } from '../protocol/channel.js';
import { hasCode, messageOf, OctError } from '../protocol/errors.js';
import { linesOf } from '../protocol/frames.js';

/** The least that any system allows for a socket's address. */
const ADDRESS_BYTES = 100;

/** Undefined if no daemon listens. */
export function openSocket({ socket: address }: OctPaths): Promise<Channel | undefined> {
  return new Promise((resolve, reject) => {
    const failed = (error: unknown): void => {
      if (hasCode(error, 'ENOENT', 'ECONNREFUSED', 'ENOTSOCK', 'EAGAIN', 'ECONNRESET')) resolve(undefined);
      else reject(new OctError('no_daemon', `${address} cannot be reached (${messageOf(error)}); check $OCT_HOME.`));
    };
    try {
      const socket = Buffer.byteLength(address) > ADDRESS_BYTES ? connectFromFolder(address) : connect(address);
      socket.on('error', failed).once('connect', () => resolve(channelOver(socket)));
    } catch (error) {
      failed(error);
    }
  });
}

export function readOwnerKey({ token }: OctPaths): string {
  try {
    return readFileSync(token, 'utf8').trim();
  } catch (error) {
    throw new OctError('unauthorized', `The owner key cannot be read (${messageOf(error)}); set $OCT_KEY instead.`);
  }
}

/** A relative address is short however long the path is, and the system resolves it before `connect` returns. */
function connectFromFolder(address: string): Socket {
  const cwd = process.cwd();
  process.chdir(path.dirname(address));
  try {
    return connect(path.basename(address));
  } finally {
    process.chdir(cwd);
  }
}

function channelOver(socket: Socket): Channel {
  const channel = new Channel({ write: (line) => socket.write(line), close: () => socket.destroy() });
  // split2 would add a millisecond to every command, and is quadratic in the length of a page.
  let partial = '';
  socket.setEncoding('utf8').on('close', () => channel.end());
  socket.on('data', (text: string) => {
    const end = text.lastIndexOf('\n') + 1;
    const whole = end > 0 ? partial + text.slice(0, end) : '';
    partial = (end > 0 ? '' : partial) + text.slice(end);
    for (const line of linesOf(whole)) channel.receive(line);
  });
  return channel;
}
