import type { Channel } from '../protocol/channel.js';
import { hasCode } from '../protocol/errors.js';
import type { SessionEvent } from '../protocol/events.js';

interface Following {
  channel: Channel;
  reconnect(): Promise<Channel>;
  /** Without one, every session. */
  session: string | undefined;
  after: number;
  /** How long to go on trying to reach the daemon again. */
  patienceMs: number;
  /** Hears that the daemon has gone silent, and the following goes on. Without it, that is an error. */
  onSilence?: ((notice: string) => void) | undefined;
  /** Ends the following by returning true. */
  onEvent(event: SessionEvent, channel: Channel): boolean | void;
}

const RETRY_MS = 200;

/** Gives each saved event once and in order, across dropped connections and restarts of the daemon. */
export async function follow(following: Following): Promise<void> {
  let { channel, after } = following;
  for (;;) {
    const current = channel;
    const finished = await new Promise<boolean>((resolve, reject) => {
      current.onEvent = (event) => {
        if ('seq' in event) after = event.seq;
        if (following.onEvent(event, current) !== true) return;
        current.onEvent = () => {};
        resolve(true);
      };
      current.request('subscribe', { session: following.session, after }).catch((error: unknown) => {
        if (!isUnreachable(error)) reject(error);
      });
      void current.closed.then(() => resolve(false));
    });
    if (finished) return;
    if (current.loss?.code === 'timeout') {
      if (!following.onSilence) throw current.loss;
      following.onSilence(current.loss.message);
    }
    channel = await persist(() => following.reconnect(), following.patienceMs);
  }
}

export function isUnreachable(error: unknown): boolean {
  return hasCode(error, 'no_daemon', 'timeout');
}

/** Tries again for as long as the daemon is what is missing. */
export async function persist<Result>(attempt: () => Promise<Result>, patienceMs: number): Promise<Result> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!isUnreachable(error) || Date.now() >= deadline) throw error;
    }
    await pause(RETRY_MS);
  }
}

/** node:timers/promises would be one more module for every command to load. */
export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
