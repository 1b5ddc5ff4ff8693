import type { Channel } from '../protocol/channel.js';
import { OctError } from '../protocol/errors.js';

const PING_AFTER_SECONDS = 3;
const GIVE_UP_SECONDS = 12;

/**
 * Closes the channel with a `timeout` error if an answer or event is expected and the daemon sends nothing, for example
 * because it is suspended. It counts timer ticks, so any time that this process spends suspended is ignored.
 */
export function watchHeartbeat(channel: Channel): void {
  let silentSeconds = 0;
  channel.onActivity = () => (silentSeconds = 0);
  const timer = setInterval(() => {
    silentSeconds = channel.isWaiting ? silentSeconds + 1 : 0;
    // Even an error in reply to the ping shows that the daemon is running.
    if (silentSeconds === PING_AFTER_SECONDS) channel.request('ping', {}).catch(() => {});
    if (silentSeconds < GIVE_UP_SECONDS) return;
    const cause = `The daemon has not answered for ${GIVE_UP_SECONDS} s, and may be suspended`;
    channel.close(new OctError('timeout', `${cause}; "octd stop" ends it.`));
  }, 1000).unref();
  void channel.closed.then(() => clearInterval(timer));
}
