import { Channel } from '../../lib/protocol/channel.js';
import { linesOf } from '../../lib/protocol/frames.js';
import { unreachable } from './http.js';
import { currentKey } from './sign-in.js';

const CONNECT_MS = 10_000;

export async function connect(): Promise<Channel> {
  const socket = new WebSocket(new URL('ws', location.href).href.replace(/^http/, 'ws'));
  const channel = new Channel({ write: (line) => socket.send(line), close: () => socket.close() });
  socket.onmessage = ({ data }: MessageEvent<string>) => linesOf(data).forEach((line) => channel.receive(line));
  socket.onclose = () => channel.end(unreachable());
  const deadline = setTimeout(() => channel.close(), CONNECT_MS);
  try {
    await Promise.race([channel.closed, new Promise((resolve) => (socket.onopen = resolve))]);
    await channel.request('hello', { key: currentKey() });
    return channel;
  } catch (error) {
    channel.close();
    throw error;
  } finally {
    clearTimeout(deadline);
  }
}
