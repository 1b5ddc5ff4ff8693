import { stat } from 'node:fs/promises';
import type { VendorConversation } from '../protocol/sessions.js';
import { scrubEvent } from '../secrets/scrub-event.js';
import type { NewEvent } from '../store/journal.js';
import type { SavedConversation, SessionRecord } from '../store/session-record.js';
import { findConversations } from '../transcripts/conversations.js';
import { readContext, readMessages } from '../transcripts/messages.js';
import { recordContext } from './context-gauge.js';
import { titleOf } from './message.js';
import { Scribe, withConversation } from './scribe.js';
import type { Services } from './services.js';

const BATCH_MESSAGES = 500;

type Reading = NonNullable<SavedConversation['read']>;

/**
 * Brings into the chat what was said in the vendor's own terminal UI, and returns how many messages that was.
 * The caller holds the session's lock.
 */
export async function importFromTerminal(services: Services, session: SessionRecord): Promise<number> {
  const saved = session.conversations[session.engine];
  if (!saved || (saved.read && (await sizeOf(saved.read.path)) === saved.read.bytes)) return 0;
  const found = await locateTranscript(saved);
  if (!found) return 0;
  const { conversation, read } = found;
  const appended = read.path === saved.read?.path && read.bytes >= saved.read.bytes;

  const { journal, events } = services.store;
  // A cursor that is behind stays there, or what another engine said in between would never reach this one.
  const caughtUp = (await events.dialogue(session.id, saved.cursor, 1)).events.length === 0;
  let imported = 0;
  const save = async (messages: NewEvent[], progress?: Partial<SavedConversation>): Promise<void> => {
    const { length } = await journal.commit({
      session: session.id,
      generation: session.generation,
      events: messages.map((message) => scrubEvent(services.vault.scrubber, message)),
      update: (record, _seq, added) => {
        const last = added.at(-1);
        const typed = added.find((event) => event.type === 'message' && event.role === 'user');
        return {
          title: record.title ?? (typed?.type === 'message' ? titleOf(typed.text) : null),
          updated: last && last.time > record.updated ? last.time : record.updated,
          ...withConversation(record, session.engine, { ...progress, ...(last && caughtUp && { cursor: last.seq }) }),
        };
      },
    });
    imported += length;
  };

  const batch: NewEvent[] = [];
  for await (const message of readMessages(conversation, appended ? saved.read!.bytes : 0)) {
    if (message.time > saved.synced) batch.push({ type: 'message', ...message });
    if (batch.length >= BATCH_MESSAGES) await save(batch.splice(0));
  }
  await save(batch, { read });
  const context = imported > 0 ? await readContext(conversation) : undefined;
  const window = context?.window ?? saved.window;
  if (context && window) await recordContext(new Scribe(services, session), session.engine, context.tokens, window);
  return imported;
}

/** Part of the commit that ends any work of oct's: what the transcript holds up to now was not said in a terminal. */
export function ownUntilNow(record: SessionRecord, engine: string, cursor?: number): Partial<SessionRecord> {
  return withConversation(record, engine, {
    synced: new Date().toISOString(),
    ...(cursor !== undefined && { cursor }),
  });
}

/** After that commit: those bytes need no second look. `session` is the record that the work began with. */
export async function markTranscriptRead(
  { store }: Services,
  { id, engine, generation }: SessionRecord,
): Promise<void> {
  const saved = store.journal.sessions.get(id)?.record.conversations[engine];
  if (!saved) return;
  const bytes = saved.read && (await sizeOf(saved.read.path));
  const read = bytes === undefined ? (await locateTranscript(saved))?.read : { path: saved.read!.path, bytes };
  await store.journal.commit({
    session: id,
    generation,
    update: (record) => withConversation(record, engine, { read }),
  });
}

async function locateTranscript({
  id,
  vendor,
  home,
}: SavedConversation): Promise<{ conversation: VendorConversation; read: Reading } | undefined> {
  const [conversation] = await findConversations([{ vendor, path: home }], id);
  const bytes = conversation && (await sizeOf(conversation.path));
  return conversation && bytes !== undefined ? { conversation, read: { path: conversation.path, bytes } } : undefined;
}

async function sizeOf(file: string): Promise<number | undefined> {
  return (await stat(file).catch(() => undefined))?.size;
}
