import type { Database } from './database.js';

/** A secret with no name was rotated or removed. Transcripts may still hold it. */
export interface SecretRow {
  name: string | null;
  value: string;
  updated: string;
}

export class SecretTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  all(): Promise<SecretRow[]> {
    return this.#database.query('SELECT name, value, updated FROM secrets ORDER BY name');
  }

  /** Retires the name's value and, if there is a new one, stores that. */
  replace(name: string, value: string | undefined): Promise<void> {
    const now = new Date().toISOString();
    return this.#database.transaction(async (query) => {
      await query('UPDATE secrets SET name = NULL, updated = ? WHERE name = ?', now, name);
      if (value === undefined) return;
      await query('DELETE FROM secrets WHERE name IS NULL AND value = ?', value);
      await query('INSERT INTO secrets VALUES (?, ?, ?)', name, value, now);
    });
  }

  /** Deletes the values that were retired by `time`, and returns how many. */
  async forget(time: Date): Promise<number> {
    const sql = 'DELETE FROM secrets WHERE name IS NULL AND updated <= ? RETURNING 1';
    return (await this.#database.query(sql, time.toISOString())).length;
  }
}
