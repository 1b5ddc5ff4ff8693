import { existsSync } from 'node:fs';
import { messageOf } from '../protocol/errors.js';
import { Database } from './database.js';
import { readFormat } from './migrations.js';

/** Lists the problems of a database without changing it. A missing database has none. */
export async function checkDatabase(file: string): Promise<string[]> {
  if (!existsSync(file)) return [];
  return Database.read(file, async (database) => {
    await readFormat(database, file);
    const faults = await database.query<{ integrity_check: string }>('PRAGMA integrity_check(5)');
    return faults
      .filter((row) => row.integrity_check !== 'ok')
      .map((row) => `${file} is damaged: ${row.integrity_check}`);
  }).catch((error: unknown) => [messageOf(error)]);
}
