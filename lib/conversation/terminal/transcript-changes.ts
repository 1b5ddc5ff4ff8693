import { basename, dirname } from 'node:path';
import { realFolder } from '../../config/paths.js';
import type { Compaction, Message } from '../../protocol/events.js';
import type { Step } from '../../protocol/steps.js';
import type { SessionRecord } from '../../store/session-record.js';
import { readAbandoned } from '../../transcripts/read-messages.js';
import { DESCRIPTORS } from '../../vendors/descriptors.js';
import { TRANSCRIPTS } from '../../vendors/transcripts.js';
import type { LocatedTranscript } from '../context/locate-transcript.js';
import { systemMessage } from '../new-events.js';
import { lostTurnsNotice } from '../context/receipts.js';
import { receiptsPruned, turnsLost } from '../context/saved-conversation.js';
import { SessionWriter } from '../session-writer.js';
import type { EventServices, Services } from '../services.js';

/**
 * Updates the session if its transcript was moved, replaced, truncated or rewound. Returns true if a running engine
 * process is now out of date.
 */
export async function followTranscript(
  services: EventServices & Pick<Services, 'catalog'>,
  session: SessionRecord,
  { conversation, read }: LocatedTranscript,
): Promise<boolean> {
  const { engine } = session;
  const { read: before, receipts = [] } = session.conversations[engine]!;
  if (!before) return false;
  const writer = new SessionWriter(services, session);
  const isSameFile = basename(before.path, '.zst') === basename(read.path, '.zst');
  // A vendor may start a new file after a rewind. That file does not repeat the records of the old one.
  if (!isSameFile) await writer.update((record) => receiptsPruned(record, engine, []));
  // If there are receipts, `recoverLostTurns` uses them to find out more exactly which turns are missing.
  // A converted transcript can become shorter when it is converted again.
  const isShorter = read.bytes < before.bytes && !TRANSCRIPTS[conversation.engine].layout.converter;
  if (before.path === read.path && isShorter && receipts.length === 0) {
    await writer.write([lostTurnsNotice(engine)], (record) => turnsLost(record, engine, 0));
  }
  const { movesTranscriptWithWorkspace = false } = DESCRIPTORS[conversation.engine];
  const moved = isSameFile && dirname(before.path) !== dirname(read.path) && movesTranscriptWithWorkspace;
  if (moved) await writer.update(() => ({ cwd: realFolder(conversation.cwd) }));
  // A vendor that resumes a damaged transcript continues from an earlier record, which only looks like a rewind.
  if (session.lostTurns) return moved;
  const takenBack = await readAbandoned(services.catalog, conversation, { path: before.path, offset: before.bytes });
  const rewound = await hideTakenBack(services, writer, takenBack);
  return moved || rewound;
}

/** Hides rewound messages. An imported message is found by its id, and one that oct sent by its text and time. */
async function hideTakenBack(
  { store: { events }, publish }: EventServices,
  writer: SessionWriter,
  entries: ((Message | Compaction | Step) & { time: string })[],
): Promise<boolean> {
  const { session } = writer;
  const ids = entries.map(({ id }) => id);
  for (const entry of entries) {
    if (entry.type !== 'message' || entry.role !== 'user' || (await events.message(session, entry.id))) continue;
    const turn = await events.turnStartedWith(session, entry.text, entry.time);
    if (turn) ids.push(turn);
  }
  if (ids.length === 0 || (await events.hide(session, ids)) === 0) return false;
  await writer.write([
    systemMessage(
      'The conversation was rewound in a terminal, so the messages that were undone there have been removed from this chat.',
    ),
  ]);
  publish({ type: 'stale', session });
  return true;
}
