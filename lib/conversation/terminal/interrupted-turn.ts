// A daemon that is killed during a turn may not have heard that the vendor accepted the message, or what it answered.
// The transcript has both, so the import reads that turn too, and leaves out what the chat already holds.
import type { Message } from '../../protocol/events.js';
import type { SessionRecord } from '../../store/session-record.js';
import { seenThrough } from '../context/saved-conversation.js';
import type { EventServices } from '../services.js';
import { SessionWriter } from '../session-writer.js';

/** The vendor's process may still write to its transcript for this long after the next daemon has started. */
const LATE_MS = 10_000;
const MOST_MESSAGES = 2000;

type Entry = { time: string } & (Message | { type: 'step' | 'compaction' });

/** Returns a function that tells whether an entry of the transcript is missing from the chat. Call it in order. */
export async function newEntryFilter(
  services: EventServices,
  session: SessionRecord,
): Promise<(entry: Entry) => boolean | Promise<boolean>> {
  const { id, engine, conversations } = session;
  const { interrupted, synced, cursor } = conversations[engine]!;
  if (!interrupted) return ({ time }) => time > synced;

  const { events } = await services.store.events.dialogue(id, interrupted.seq - 1, MOST_MESSAGES);
  const comparable = (text: string): string => services.vault.scrubber.scrub(text).trim();
  const unmatched = events
    .filter(({ seq }) => seq <= interrupted.ended)
    .map((message) => ({ ...message, text: comparable(message.text) }));
  const latest = new Date(Date.parse(synced) + LATE_MS).toISOString();
  return async (entry) => {
    if (entry.type === 'compaction' || entry.time > latest) return entry.time > synced;
    if (entry.time < interrupted.time) return false;
    if (entry.type !== 'message') return true;
    const text = comparable(entry.text);
    const index = unmatched.findIndex((saved) => saved.role === entry.role && isRecordOf(saved, text));
    if (index < 0) return true;
    unmatched.splice(index, 1);
    if (cursor < interrupted.ended) {
      await new SessionWriter(services, session).update((record) => seenThrough(record, engine, interrupted.ended));
    }
    return false;
  };
}

/** oct adds text to a user's message before it sends it, and a vendor rewrites a command. */
function isRecordOf(saved: Message, text: string): boolean {
  return saved.role === 'user' ? saved.command !== undefined || text.includes(saved.text) : text === saved.text;
}
