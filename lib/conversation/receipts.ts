// A running vendor remembers turns that its transcript may have lost: to a full disk, a restored backup or a deletion.
// The next process would resume without them. So oct notes records that each turn should have saved, and looks for them.
import { engineFor } from '../engines/registry.js';
import type { Message } from '../protocol/events.js';
import type { Receipt } from '../store/session-record.js';
import { TranscriptFile } from '../transcripts/file.js';
import { pacer } from '../transcripts/pace.js';
import { readBatches } from '../transcripts/records.js';
import { locateTranscript } from './locate-transcript.js';
import { systemMessage } from './new-events.js';
import type { Plan } from './plan.js';
import { withConversation } from './record-updates.js';
import type { Scribe } from './scribe.js';

/** After a check has passed, this many stay, so that an older copy of the transcript is noticed too. */
const KEPT = 20;
/** A process that stays warm for long is checked whenever this many have gathered. */
const MOST = 200;

/** Before a new process resumes: if the transcript lacks turns, says so and moves the cursor back to send them again. */
export async function recoverLostTurns(scribe: Scribe, plan: Plan): Promise<void> {
  const { engine } = plan.session;
  const receipts = plan.session.conversations[engine]?.receipts ?? [];
  const checked = await check(plan, receipts);
  if (!checked) return;
  const { held, intact, size } = checked;
  const lost = receipts[held];
  if (!lost && intact) return keepReceipts(scribe, engine, receipts.slice(-KEPT));
  // A vendor may drop all that lies before a hole, so only a missing end can be made up by itself.
  const cursor = lost && intact && size >= lost.bytes ? lost.cursor : 0;
  await scribe.write([lostTurnsNotice(engine)], (record) => withConversation(record, engine, { cursor, receipts: [] }));
}

/** Keeps the list short while a process stays warm. Its last turn may not be on disk yet. */
export async function pruneReceipts(scribe: Scribe, plan: Plan): Promise<void> {
  const receipts = plan.session.conversations[plan.session.engine]?.receipts ?? [];
  if (receipts.length < MOST) return;
  const checked = await check(plan, receipts);
  if (!checked) return;
  const { held, intact } = checked;
  // The first ones stay if they prove a loss, which the next process must make up.
  const proof = intact && held >= receipts.length - KEPT ? [] : [{ ...receipts[0]!, id: 'lost' }];
  await keepReceipts(scribe, plan.session.engine, [...proof, ...receipts.slice(-KEPT)]);
}

export function lostTurnsNotice(engine: string): Message {
  return systemMessage(
    `The transcript of ${engine} has lost part of this conversation, so oct sends it that part again from the chat.`,
  );
}

interface Checked {
  /** How many of the receipts, from the first on, the transcript holds. */
  held: number;
  /** No later receipt is there, and no line before the last one that is held is damaged. */
  intact: boolean;
  size: number;
}

/** Undefined if there is nothing to check. A vendor that has no transcript at all says so itself. */
async function check({ session, engine }: Plan, receipts: Receipt[]): Promise<Checked | undefined> {
  const { vendor } = engineFor(engine.protocol);
  const found = receipts.length > 0 && (await locateTranscript(session.conversations[session.engine]!));
  if (!found || !vendor) return undefined;
  const search = async (from: number): Promise<Checked> => {
    const wanted = new Set(receipts.map(({ id }) => id));
    let [damaged, damagedBeforeReceipt] = [false, false];
    const pause = pacer();
    const file = TranscriptFile.open(found.read.path);
    try {
      for (const batch of readBatches(file, file.lineStart(Math.min(from, file.size)), file.size)) {
        damaged ||= batch.damaged && from === receipts[0]!.bytes;
        for (const { record } of batch.entries) {
          if (wanted.delete(vendor.receiptIn(record) ?? '')) damagedBeforeReceipt ||= damaged;
        }
        await pause();
      }
      const firstLost = receipts.findIndex(({ id }) => wanted.has(id));
      const held = firstLost < 0 ? receipts.length : firstLost;
      const intact = !damagedBeforeReceipt && receipts.slice(held).every(({ id }) => wanted.has(id));
      return { held, intact, size: file.size };
    } finally {
      file.close();
    }
  };
  const recent = await search(receipts[0]!.bytes);
  // The vendor may have rewritten the file, which moves its records.
  return recent.held === 0 && receipts[0]!.bytes > 0 ? search(0) : recent;
}

async function keepReceipts(scribe: Scribe, engine: string, receipts: Receipt[]): Promise<void> {
  await scribe.write([], (record) => withConversation(record, engine, { receipts }));
}
