import { createRequire } from 'node:module';
import type * as Sqlite from 'sqlite3';
import { hasCode, messageOf, OctError } from '../protocol/errors.js';

export type Value = string | number | null;

/** Runs one statement and returns its rows. */
export type Query = <Row = never>(sql: string, ...values: Value[]) => Promise<Row[]>;

/** The one module that knows the driver. Its connection would interleave transactions, so all work takes turns. */
export class Database {
  readonly #connection: Sqlite.Database;
  readonly #file: string;
  readonly #statements = new Map<string, Promise<Sqlite.Statement>>();
  #lastTurn: Promise<unknown> = Promise.resolve();

  private constructor(connection: Sqlite.Database, file: string) {
    this.#connection = connection;
    this.#file = file;
  }

  static open(file: string, { readOnly = false, busyTimeoutMs = 5000 } = {}): Promise<Database> {
    const sqlite = loadDriver();
    const mode = readOnly ? sqlite.OPEN_READONLY : sqlite.OPEN_READWRITE | sqlite.OPEN_CREATE;
    return new Promise((resolve, reject) => {
      const connection: Sqlite.Database = new sqlite.Database(file, mode, (error) => {
        if (error) return reject(explain(error, file));
        connection.configure('busyTimeout', busyTimeoutMs);
        resolve(new Database(connection, file));
      });
    });
  }

  readonly query: Query = (sql, ...values) => this.exclusive((query) => query(sql, ...values));

  /** Nothing else touches the database until `work` ends. */
  exclusive<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    const result = this.#lastTurn.then(() => work(this.#run));
    this.#lastTurn = result.catch(() => {});
    return result;
  }

  transaction<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    return this.exclusive(async (query) => {
      await query('BEGIN IMMEDIATE');
      try {
        const result = await work(query);
        await query('COMMIT');
        return result;
      } catch (error) {
        // SQLite has rolled back by itself after some errors, such as a full disk.
        await query('ROLLBACK').catch(() => {});
        throw error;
      }
    });
  }

  close(): Promise<void> {
    return this.exclusive(async () => {
      for (const prepared of this.#statements.values()) {
        const statement = await prepared;
        await new Promise((resolve) => statement.finalize(resolve));
      }
      await new Promise((resolve) => this.#connection.close(resolve));
    });
  }

  readonly #run: Query = async <Row>(sql: string, ...values: Value[]) => {
    try {
      const statement = await this.#prepare(sql);
      return await new Promise<Row[]>((resolve, reject) => {
        statement.all<Row>(values, (error, rows) => (error ? reject(error) : resolve(rows)));
      });
    } catch (error) {
      this.#forget(sql);
      throw explain(error, this.#file);
    }
  };

  #prepare(sql: string): Promise<Sqlite.Statement> {
    const prepared =
      this.#statements.get(sql) ??
      new Promise<Sqlite.Statement>((resolve, reject) => {
        const statement = this.#connection.prepare(sql, (error) => (error ? reject(error) : resolve(statement)));
      });
    this.#statements.set(sql, prepared);
    return prepared;
  }

  /** A statement that failed may still hold its lock. */
  #forget(sql: string): void {
    this.#statements.get(sql)?.then(
      (statement) => statement.finalize(),
      () => {},
    );
    this.#statements.delete(sql);
  }
}

function loadDriver(): typeof Sqlite {
  try {
    return createRequire(import.meta.dirname + '/')('sqlite3') as typeof Sqlite;
  } catch {
    throw new OctError(
      'no_daemon',
      'The sqlite3 package has no binary for this Node; run "npm rebuild sqlite3", or install oct again with --allow-scripts=sqlite3.',
    );
  }
}

function explain(error: unknown, file: string): OctError {
  const cause = messageOf(error);
  if (hasCode(error, 'SQLITE_FULL', 'SQLITE_IOERR')) {
    return new OctError('failed', `${file} cannot be written (${cause}); free some disk space and try again.`);
  }
  if (hasCode(error, 'SQLITE_CORRUPT', 'SQLITE_NOTADB')) {
    return new OctError('failed', `${file} is damaged (${cause}); restore a backup, or move it away to start afresh.`);
  }
  if (hasCode(error, 'SQLITE_BUSY')) return new OctError('busy', `Another program has locked ${file}; try again.`);
  return new OctError('failed', `${file} cannot be used (${cause}); "oct doctor" may say why.`);
}
