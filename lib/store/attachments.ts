import type { Attachment } from '../protocol/sessions.js';
import type { Database } from './database.js';

/** Which session uploaded which file, and what the vision model made of it. */
export class AttachmentTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async add(session: string, attachments: Attachment[]): Promise<void> {
    await this.#database.query(
      `INSERT INTO attachments SELECT value->>'path', ?, value->>'name', value->>'mimeType', value->>'size', NULL
       FROM json_each(?)`,
      session,
      JSON.stringify(attachments),
    );
  }

  async find(session: string, path: string): Promise<Attachment | undefined> {
    const sql = 'SELECT path, name, mime_type AS mimeType, size FROM attachments WHERE session = ? AND path = ?';
    return (await this.#database.query<Attachment>(sql, session, path))[0];
  }

  list(session: string): Promise<Attachment[]> {
    const sql = 'SELECT path, name, mime_type AS mimeType, size FROM attachments WHERE session = ?';
    return this.#database.query<Attachment>(sql, session);
  }

  readonly analyses = {
    get: async (path: string): Promise<string | undefined> => {
      const sql = 'SELECT analysis FROM attachments WHERE path = ? AND analysis IS NOT NULL';
      return (await this.#database.query<{ analysis: string }>(sql, path))[0]?.analysis;
    },
    set: async (path: string, analysis: string): Promise<void> => {
      await this.#database.query('UPDATE attachments SET analysis = ? WHERE path = ?', analysis, path);
    },
  };
}
