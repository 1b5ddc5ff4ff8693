import fs from 'node:fs';
import type { Query } from './database.js';

/** Writes all committed data, including the write-ahead log, to a new file that only the owner can read. */
export async function writeSnapshot(query: Query, file: string): Promise<void> {
  // The file is created here because SQLite would make it readable by everyone.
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

/** Returns the current time in a form that suits a file name. */
export function timeStamp(): string {
  return new Date().toISOString().replace(/\.\d+|:/g, '');
}
