// A running vendor remembers turns that its transcript may have lost: to a full disk, a restored backup or a deletion.
// The next process would resume without them. So oct notes records that each turn should have saved, and looks for them.
import { engineFor } from '../../engines/registry.js';
import type { Json } from '../../protocol/json.js';
import type { Receipt } from '../../store/session-record.js';
import { TranscriptFile } from '../../transcripts/file.js';
import { pacer } from '../../transcripts/pace.js';
import { readBatches } from '../../transcripts/records.js';
import { locateTranscript } from './locate-transcript.js';
import { systemMessage } from '../new-events.js';
import type { LaunchPlan } from '../launch/plan.js';
import { receiptsPruned, turnsLost } from './saved-conversation.js';
import type { SessionWriter } from '../session-writer.js';

/** After a check has passed, this many stay, so that an older copy of the transcript is noticed too. */
const KEPT_RECEIPTS = 20;
/** A process that stays warm for long is checked whenever this many have gathered. */
const MAX_RECEIPTS = 200;

/** Before a new process resumes: if the transcript lacks turns, says so and moves the cursor back to send them again. */
export async function recoverLostTurns(writer: SessionWriter, plan: LaunchPlan): Promise<void> {
  const { engine } = plan.session;
  const receipts = plan.session.conversations[engine]?.receipts ?? [];
  const checked = await check(plan, receipts);
  if (!checked) return;
  const { held, intact, size } = checked;
  const lost = receipts[held];
  if (!lost && intact) return keepReceipts(writer, engine, receipts.slice(-KEPT_RECEIPTS));
  // A vendor may drop all that lies before a hole, so only a missing end can be made up by itself.
  const cursor = lost && intact && size >= lost.bytes ? lost.cursor : 0;
  await recordLostTurns(writer, engine, cursor);
}

/** Keeps the list short while a process stays warm. Its last turn may not be on disk yet. */
export async function pruneReceipts(writer: SessionWriter, plan: LaunchPlan): Promise<void> {
  const receipts = plan.session.conversations[plan.session.engine]?.receipts ?? [];
  if (receipts.length < MAX_RECEIPTS) return;
  const checked = await check(plan, receipts);
  if (!checked) return;
  const { held, intact } = checked;
  // The first ones stay if they prove a loss, which the next process must make up.
  const proof = intact && held >= receipts.length - KEPT_RECEIPTS ? [] : [{ ...receipts[0]!, id: 'lost' }];
  await keepReceipts(writer, plan.session.engine, [...proof, ...receipts.slice(-KEPT_RECEIPTS)]);
}

export async function recordLostTurns(writer: SessionWriter, engine: string, cursor: number): Promise<void> {
  const text = `The transcript of ${engine} has lost part of this conversation, so oct sends it that part again from the chat.`;
  await writer.write([systemMessage(text)], (record) => turnsLost(record, engine, cursor));
}

interface ReceiptCheck {
  /** How many of the receipts, from the first on, the transcript holds. */
  held: number;
  /** No later receipt is there, and no line before the last one that is held is damaged. */
  intact: boolean;
  size: number;
}

/** Undefined if there is nothing to check. A vendor that has no transcript at all says so itself. */
async function check({ session, engine }: LaunchPlan, receipts: Receipt[]): Promise<ReceiptCheck | undefined> {
  const adapter = engineFor(engine.protocol);
  const found = receipts.length > 0 && (await locateTranscript(session.conversations[session.engine]!));
  if (!found || !adapter.receiptIn) return undefined;
  const file = TranscriptFile.open(found.read.path);
  const ids = receipts.map(({ id }) => id);
  const search = (from: number): Promise<FoundReceipts> =>
    findReceipts(file, from, ids, (record) => adapter.receiptIn!(record));
  try {
    let seen = await search(file.lineStart(Math.min(receipts[0]!.bytes, file.size)));
    // The vendor may have rewritten the file, which moves its records.
    if (seen.starts.size === 0) seen = await search(0);
    // Damage ahead of the first receipt belongs to turns that have been made up for already.
    if (seen.damaged) seen = await search(Math.min(...seen.starts.values()));
    const firstLost = ids.findIndex((id) => !seen.starts.has(id));
    const held = firstLost < 0 ? ids.length : firstLost;
    return { held, intact: !seen.damaged && !ids.slice(held).some((id) => seen.starts.has(id)), size: file.size };
  } finally {
    file.close();
  }
}

interface FoundReceipts {
  /** Where the line of each receipt begins. */
  starts: Map<string, number>;
  /** A line before the last of them cannot be read. */
  damaged: boolean;
}

async function findReceipts(
  file: TranscriptFile,
  from: number,
  ids: string[],
  receiptIn: (record: Json) => string | undefined,
): Promise<FoundReceipts> {
  const found: FoundReceipts = { starts: new Map(), damaged: false };
  const pause = pacer();
  let damaged = false;
  for (const batch of readBatches(file, from, file.size)) {
    damaged ||= batch.damaged;
    for (const { record, start } of batch.entries) {
      const id = receiptIn(record);
      if (id === undefined || !ids.includes(id) || found.starts.has(id)) continue;
      found.starts.set(id, start);
      found.damaged = damaged;
    }
    await pause();
  }
  return found;
}

async function keepReceipts(writer: SessionWriter, engine: string, receipts: Receipt[]): Promise<void> {
  await writer.update((record) => receiptsPruned(record, engine, receipts));
}
