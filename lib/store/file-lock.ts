import { hasCode } from '../protocol/errors.js';
import { Database } from './database.js';

/**
 * Takes a lock that the system releases when this process ends, even if it is killed. Returns undefined if another
 * process holds the lock. Node has no `flock`, so an open SQLite write transaction serves as the lock.
 */
export async function lockFile(file: string, waitMs = 20): Promise<{ close(): Promise<void> } | undefined> {
  const database = await Database.open(file, { busyTimeoutMs: waitMs });
  try {
    await database.query('PRAGMA journal_mode = OFF');
    await database.query('BEGIN IMMEDIATE');
    return database;
  } catch (error) {
    await database.close();
    if (hasCode(error, 'busy')) return undefined;
    throw error;
  }
}
