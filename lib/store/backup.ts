import { Database } from './database.js';
import { loadSessions } from './journal-tables.js';
import type { SessionRecord } from './session-record.js';
import { writeSnapshot } from './snapshot.js';

/** Copies a database, whether its daemon is running, has stopped or was killed. Returns its sessions. */
export function backUpDatabase(file: string, target: string): Promise<SessionRecord[]> {
  return Database.read(file, async ({ query }) => {
    await writeSnapshot(query, target);
    const { sessions } = await loadSessions(query);
    return [...sessions.values()].map(({ record }) => record);
  });
}
