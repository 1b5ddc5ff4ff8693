import type { Channel } from '../protocol/channel.js';
import { OctError } from '../protocol/errors.js';

const PING_AFTER_SECONDS = 3;
const GIVE_UP_SECONDS = 12;

/**
 * Ends the channel with a `timeout` error if the daemon stays silent while something waits for it, as when it has been
 * suspended. It counts ticks and not the clock, so time in which this process was itself suspended does not count.
 */
export function watchHeartbeat(channel: Channel): void {
  let silentSeconds = 0;
  channel.onActivity = () => (silentSeconds = 0);
  const timer = setInterval(() => {
    silentSeconds = channel.isWaiting ? silentSeconds + 1 : 0;
    // Any reply shows that the daemon runs, even a refusal.
    if (silentSeconds === PING_AFTER_SECONDS) channel.request('ping', {}).catch(() => {});
    if (silentSeconds < GIVE_UP_SECONDS) return;
    const cause = `The daemon has not answered for ${GIVE_UP_SECONDS} s, and may be suspended`;
    channel.close(new OctError('timeout', `${cause}; "octd stop" ends it.`));
  }, 1000).unref();
  void channel.closed.then(() => clearInterval(timer));
}
