import type { Channel } from '../protocol/channel.js';
import { OctError } from '../protocol/errors.js';
import type { ChatEntry } from '../protocol/events.js';
import { LIMITS } from '../protocol/limits.js';

/** A follower is mostly only a few entries behind. */
const LIKELY_NEW = 10;

/** The whole chat since the last clear, or what follows the event `after`, oldest first. */
export async function loadEntries(channel: Pick<Channel, 'request'>, session: string, after = 0): Promise<ChatEntry[]> {
  const limit = LIMITS.historyPage;
  let page = await channel.request('history', { session, limit: after > 0 ? LIKELY_NEW : limit });
  const { generation } = page;
  const pages = [page.entries];
  while (page.more && page.entries[0]!.seq > after + 1) {
    page = await channel.request('history', { session, limit, before: page.entries[0]?.seq });
    if (page.generation !== generation) throw new OctError('busy', 'The session was cleared meanwhile; try again.');
    pages.push(page.entries);
  }
  return pages.reverse().flatMap((entries) => entries.filter(({ seq }) => seq > after));
}
