import fs from 'node:fs';
import type { Query } from './database.js';

/** Writes all that is committed, including what is still in the log, to one new private file. */
export async function writeSnapshot(query: Query, file: string): Promise<void> {
  // SQLite would create it readable by all.
  const descriptor = fs.openSync(file, 'wx', 0o600);
  try {
    await query('VACUUM INTO ?', file);
    fs.fsyncSync(descriptor);
  } catch (error) {
    fs.rmSync(file, { force: true });
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** For the name of a file or folder that is set aside. */
export function timeStamp(): string {
  return new Date().toISOString().replace(/\.\d+|:/g, '');
}
