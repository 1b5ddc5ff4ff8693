import type { Vendor } from '../protocol/sessions.js';
import { Database } from './database.js';

interface HomeRow {
  vendor: Vendor;
  path: string;
}

/** A job that makes a new home for each run must not add to every search for ever. */
const MOST_HOMES = 1000;

/** The newest of the vendor homes that a command or an engine has used. */
export class HomeTable {
  readonly #database: Database;
  readonly #homes: HomeRow[];

  private constructor(database: Database, homes: HomeRow[]) {
    this.#database = database;
    this.#homes = homes;
  }

  static async load(database: Database): Promise<HomeTable> {
    return new HomeTable(database, await database.query('SELECT vendor, path FROM homes ORDER BY rowid'));
  }

  get all(): readonly HomeRow[] {
    return this.#homes;
  }

  /** It counts at once. If it cannot be saved, the next command to use it after a restart brings it again. */
  remember(vendor: Vendor, path: string): void {
    if (this.#homes.some((home) => home.vendor === vendor && home.path === path)) return;
    this.#homes.push({ vendor, path });
    this.#database.query('INSERT OR IGNORE INTO homes VALUES (?, ?)', vendor, path).catch(() => {});
    for (const oldest of this.#homes.splice(0, this.#homes.length - MOST_HOMES)) {
      this.#database
        .query('DELETE FROM homes WHERE vendor = ? AND path = ?', oldest.vendor, oldest.path)
        .catch(() => {});
    }
  }
}

/** For a command that runs without the daemon. A database that is missing or cannot be read has none. */
export async function readHomes(file: string): Promise<readonly HomeRow[]> {
  const database = await Database.open(file, { readOnly: true }).catch(() => undefined);
  const table = database && (await HomeTable.load(database).catch(() => undefined));
  await database?.close();
  return table?.all ?? [];
}
