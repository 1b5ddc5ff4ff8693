import { messageOf, OctError } from '../protocol/errors.js';
import type { EventBody, Saved } from '../protocol/events.js';
import { StorageError, type Database, type Query } from './database.js';
import { PendingSession, type StoredSession } from './pending-session.js';
import { commitDrafts, deleteOldestEvents, findMessageIds, loadSessions } from './journal-tables.js';
import type { SessionRecord } from './session-record.js';

export type NewEvent = EventBody & { time?: string };

/** Committed whole or not at all. */
export interface Change {
  session: string;
  /** The generation that the writer began in. If it has passed, the change is dropped. */
  generation?: number;
  create?: SessionRecord;
  /** A message whose id is already saved is dropped. */
  events?: NewEvent[];
  /** Drops the whole change if any of its messages is already saved. */
  once?: boolean;
  /** Events that depend on what is still open at the moment of the commit. They come before `events`. */
  ending?: (session: StoredSession) => NewEvent[];
  /** `seq` is the latest so far, and `saved` this change's events. */
  update?: (record: SessionRecord, seq: number, saved: Saved[]) => Partial<SessionRecord>;
  /** Makes the change wait out a failure of the storage, such as a full disk. Any other failure still rejects it. */
  onStall?: (reason: string) => void;
}

interface Queued {
  change: Change;
  resolve: (saved: Saved[]) => void;
  reject: (error: unknown) => void;
}

interface Written {
  drafts: PendingSession[];
  /** The events of each change. */
  saved: Saved[][];
}

const RETRY_MS = 1000;
const BATCH_CHANGES = 500;

/**
 * The one writer of sessions and events. Changes commit in the order given, and all that arrive during one
 * transaction share the next. What it holds in memory is always what has been committed.
 */
export class Journal {
  /** Called after each commit, before any later one, with the sessions whose record or open events changed. */
  onCommit: (events: Saved[], changed: StoredSession[]) => void = () => {};

  readonly #database: Database;
  readonly #sessions: Map<string, StoredSession>;
  readonly #report: (error: unknown) => void;
  #seq: number;
  #queue: Queued[] = [];
  #scheduled = false;
  #retry: NodeJS.Timeout | undefined;

  private constructor(
    database: Database,
    sessions: Map<string, StoredSession>,
    seq: number,
    report: (error: unknown) => void,
  ) {
    this.#report = report;
    this.#database = database;
    this.#sessions = sessions;
    this.#seq = seq;
  }

  /** `report` is told when `onCommit` throws. The commit stands. */
  static async load(database: Database, report: (error: unknown) => void): Promise<Journal> {
    const { sessions, seq } = await database.exclusive(loadSessions);
    return new Journal(database, sessions, seq, report);
  }

  /** The last committed event's. */
  get seq(): number {
    return this.#seq;
  }

  get sessions(): ReadonlyMap<string, StoredSession> {
    return this.#sessions;
  }

  /** A session that must exist. */
  get(id: string): StoredSession {
    const session = this.#sessions.get(id);
    if (!session) throw new OctError('not_found', `The session ${id} has been removed.`);
    return session;
  }

  /** Resolves with the events that were saved. A change that throws is rejected, and does not affect the others. */
  commit(change: Change): Promise<Saved[]> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ change, resolve, reject });
      this.#schedule();
    });
  }

  /** A long chat goes a piece at a time, so that other sessions' commits can come in between. */
  async remove(id: string): Promise<void> {
    while (await this.#database.exclusive((query) => deleteOldestEvents(query, id)));
    await this.#database.exclusive(async (query) => {
      await query('DELETE FROM sessions WHERE id = ?', id);
      this.#sessions.delete(id);
    });
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    clearTimeout(this.#retry);
    const batch: Queued[] = [];
    const committing = this.#database.exclusive(async (query) => {
      batch.push(...this.#queue.splice(0, BATCH_CHANGES));
      await this.#commitBatch(query, batch);
      this.#scheduled = false;
      if (this.#queue.length > 0) this.#schedule();
    });
    committing.catch((error: unknown) => this.#stall(batch, error));
  }

  /** Takes each change out of `batch` once it is settled. Throws only if the storage fails. */
  async #commitBatch(query: Query, batch: Queued[]): Promise<void> {
    for (let size = batch.length; batch.length > 0;) {
      const changes = batch.slice(0, size).map(({ change }) => change);
      let written: Written;
      try {
        written = await this.#write(query, changes);
      } catch (error) {
        if (error instanceof StorageError) throw error;
        // Nothing was saved. Committing them one at a time shows which change is at fault.
        if (size === 1) batch.shift()!.reject(error);
        size = 1;
        continue;
      }
      batch.splice(0, size).forEach(({ resolve }, index) => resolve(written.saved[index]!));
      this.#adopt(written.drafts, written.saved.flat());
    }
  }

  async #write(query: Query, changes: Change[]): Promise<Written> {
    const messageIds = await findMessageIds(query, changes);
    const drafts = new Map<string, PendingSession>();
    const now = new Date().toISOString();
    let seq = this.#seq;

    const saved = changes.map((change) => {
      const stored =
        this.#sessions.get(change.session) ?? (change.create && { record: change.create, open: new Map() });
      const draft = drafts.get(change.session) ?? (stored && new PendingSession(stored));
      if (!draft || (change.generation ?? draft.record.generation) !== draft.record.generation) return [];
      const given = change.events ?? [];
      const fresh = given.filter((event) => event.type !== 'message' || messageIds.claim(change.session, event.id));
      if (change.once && fresh.length < given.length) return [];

      drafts.set(change.session, draft);
      const events: Saved[] = [];
      for (const body of [...(change.ending?.(draft) ?? []), ...fresh]) {
        const event = draft.append(body, seq + 1, now);
        if (!event) continue;
        events.push(event);
        seq = event.seq;
      }
      if (change.update) draft.record = { ...draft.record, ...change.update(draft.record, seq, events) };
      return events;
    });

    const all = [...drafts.values()];
    const records = all
      .map(({ record }) => record)
      .filter((record) => record !== this.#sessions.get(record.id)?.record);
    if (all.length > 0) await commitDrafts(query, records, all);
    return { drafts: all, saved };
  }

  #adopt(drafts: PendingSession[], events: Saved[]): void {
    const changed: StoredSession[] = [];
    for (const { record, open } of drafts) {
      const before = this.#sessions.get(record.id);
      this.#sessions.set(record.id, { record, open });
      if (record !== before?.record || open !== before.open) changed.push({ record, open });
    }
    this.#seq = events.at(-1)?.seq ?? this.#seq;
    try {
      this.onCommit(events, changed);
    } catch (error) {
      this.#report(error);
    }
  }

  #stall(batch: Queued[], error: unknown): void {
    const all = [...batch, ...this.#queue];
    this.#queue = all.filter(({ change }) => change.onStall);
    this.#scheduled = false;
    if (this.#queue.length > 0) this.#retry = setTimeout(() => this.#schedule(), RETRY_MS);
    for (const { change, reject } of all) if (!change.onStall) reject(error);
    for (const { change } of all) change.onStall?.(messageOf(error));
  }
}
