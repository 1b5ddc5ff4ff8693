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
    return this.#database.transaction(async (query) => {
      await query('UPDATE secrets SET name = NULL WHERE name = ?', name);
      if (value === undefined) return;
      await query('DELETE FROM secrets WHERE name IS NULL AND value = ?', value);
      await query('INSERT INTO secrets VALUES (?, ?, ?)', name, value, new Date().toISOString());
    });
  }
}
