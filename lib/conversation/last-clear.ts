import type { EventLog } from '../store/events.js';
import type { SessionRecord } from '../store/session-record.js';

/** When the session, or else the one that it was forked from, was last cleared. */
export async function timeOfLastClear(
  log: EventLog,
  { id, since, clearedAt }: SessionRecord,
): Promise<string | undefined> {
  return since > 0 ? (await log.all(id, since - 1)).events[0]?.time : clearedAt;
}
