import type { Attachment } from '../protocol/sessions.js';
import type { History } from './history.js';

/** A message that the history does not hold yet. A view shows these after the entries. */
export interface Outgoing {
  /** Made here and kept by the daemon, so a retry is no second message and two equal texts stay two. */
  id: string;
  session: string;
  text: string;
  attachments: Attachment[];
  /** Its `seq`, once the daemon has acknowledged it. */
  saved?: number;
  /** Why the daemon refused it. It stays until it is retried or discarded. */
  error?: string;
}

export type Outbox = readonly Outgoing[];
export type Outcome = Pick<Outgoing, 'saved' | 'error'>;

export function newOutgoing(session: string, text: string, attachments: Attachment[]): Outgoing {
  const id = Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join('');
  return { id, session, text, attachments };
}

export function isUnsent({ saved, error }: Outgoing): boolean {
  return saved === undefined && error === undefined;
}

export function withOutcome(outbox: Outbox, id: string, outcome: Outcome): Outbox {
  return outbox.map((row) => (row.id === id ? { ...row, ...outcome } : row));
}

/**
 * Drops each row that the open session's history accounts for: it holds the message, or it has moved past the
 * message's `seq` without it, as after a clear. Another session's row is done once it is acknowledged.
 */
export function settled(outbox: Outbox, open: string | undefined, history: History): Outbox {
  const rest = outbox.filter(({ id, session, saved }) => {
    if (session !== open) return saved === undefined;
    if (saved !== undefined && saved <= history.seq) return false;
    return !history.entries.some((entry) => entry.type === 'message' && entry.id === id);
  });
  return rest.length === outbox.length ? outbox : rest;
}
