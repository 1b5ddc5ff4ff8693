import { Database } from './database.js';
import { loadSessions } from './journal-tables.js';
import type { SessionRecord } from './session-record.js';
import { writeSnapshot } from './snapshot.js';

/** Copies a database, whether its daemon is running, has stopped or was killed. Returns its sessions. */
export async function backUpDatabase(file: string, target: string): Promise<SessionRecord[]> {
  const database = await Database.open(file, { readOnly: true });
  try {
    await writeSnapshot(database.query, target);
    const { sessions } = await loadSessions(database.query);
    return [...sessions.values()].map(({ record }) => record);
  } finally {
    await database.close();
  }
}
