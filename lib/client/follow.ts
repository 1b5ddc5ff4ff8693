import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel } from '../protocol/channel.js';
import { hasCode } from '../protocol/errors.js';
import type { SessionEvent } from '../protocol/events.js';

interface FollowOptions {
  channel: Channel;
  reconnect(): Promise<Channel>;
  /** The session to follow, or undefined for all sessions. */
  session: string | undefined;
  after: number;
  /** Also delivers steps and changes. */
  steps?: boolean;
  /** How long to keep trying to reconnect. */
  retryForMs: number;
  /** Called when the daemon stops answering, before reconnecting. Without this callback, `follow` rejects. */
  onSilence?: ((notice: string) => void) | undefined;
  /** Return true to stop following. */
  onEvent(event: SessionEvent, channel: Channel): boolean | void;
}

const RETRY_MS = 200;

/** Delivers each saved event once and in order, even if the connection drops or the daemon restarts. */
export async function follow(options: FollowOptions): Promise<void> {
  let { channel, after } = options;
  for (;;) {
    const current = channel;
    const finished = await new Promise<boolean>((resolve, reject) => {
      current.onEvent = (event) => {
        if ('seq' in event) after = event.seq;
        if (options.onEvent(event, current) !== true) return;
        current.onEvent = () => {};
        resolve(true);
      };
      current
        .request('subscribe', { session: options.session, after, steps: options.steps })
        .catch((error: unknown) => {
          if (!isUnreachable(error)) reject(error);
        });
      void current.closed.then(() => resolve(false));
    });
    if (finished) return;
    if (current.closeReason?.code === 'timeout') {
      if (!options.onSilence) throw current.closeReason;
      options.onSilence(current.closeReason.message);
    }
    channel = await retryWhileUnreachable(() => options.reconnect(), options.retryForMs);
  }
}

export function isUnreachable(error: unknown): boolean {
  return hasCode(error, 'no_daemon', 'timeout');
}

/** Repeats `attempt` while it fails because the daemon is unreachable, for at most `retryForMs`. */
export async function retryWhileUnreachable<Result>(
  attempt: () => Promise<Result>,
  retryForMs: number,
): Promise<Result> {
  const deadline = Date.now() + retryForMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!isUnreachable(error) || Date.now() >= deadline) throw error;
    }
    await sleep(RETRY_MS);
  }
}
