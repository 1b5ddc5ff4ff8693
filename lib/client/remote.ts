import WebSocket from 'ws';
import { Channel } from '../protocol/channel.js';
import { OctError } from '../protocol/errors.js';
import { linesOf } from '../protocol/frames.js';
import { pageAddress } from './address.js';

const HANDSHAKE_MS = 10_000;

export function openWebSocket(url: string): Promise<Channel> {
  const socket = new WebSocket(webSocketUrl(url), { handshakeTimeout: HANDSHAKE_MS, perMessageDeflate: false });
  const channel = new Channel({ write: (line) => socket.send(line), close: () => socket.terminate() });
  socket.on('message', (data: Buffer) => {
    for (const line of linesOf(data.toString())) channel.receive(line);
  });
  // On a slow link a message can take long to arrive, so any received bytes count as activity.
  socket.once('upgrade', (response) =>
    socket.once('open', () => response.socket.on('data', () => channel.onActivity())),
  );
  socket.on('close', () => channel.end());
  return new Promise((resolve, reject) => {
    socket.once('open', () => resolve(channel));
    socket.on('error', ({ message }) => reject(explain(url, message)));
  });
}

function webSocketUrl(url: string): URL {
  if (!/^(http|ws)s?:\/\//.test(url) || !URL.canParse(url)) {
    throw new OctError('invalid', `--url takes an address such as http://127.0.0.1:6280, not "${url}".`);
  }
  return new URL('ws', pageAddress(url));
}

function explain(url: string, cause: string): OctError {
  return cause.endsWith(' 403')
    ? new OctError(
        'forbidden',
        `The daemon does not accept the host name in ${url}; set "publicUrl" in its config.json.`,
      )
    : new OctError('no_daemon', `No daemon answers at ${url} (${cause}); check the address and the tunnel.`);
}
