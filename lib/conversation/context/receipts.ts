// A transcript can lose turns to a full disk, a restored backup or a deletion, and a new process would resume without
// them. So oct saves receipts, the ids of records that each turn should have written, and checks that the transcript
// has them.
import { engineFor } from '../../engines/registry.js';
import type { Message } from '../../protocol/events.js';
import type { Json } from '../../protocol/json.js';
import type { Receipt } from '../../store/session-record.js';
import type { TranscriptCatalog } from '../../transcripts/catalog.js';
import type { TranscriptFile } from '../../transcripts/file.js';
import { timeOf } from '../../transcripts/format.js';
import { openTranscript } from '../../transcripts/open.js';
import { pacer, runPaced } from '../../transcripts/pace.js';
import { readBatches } from '../../transcripts/records.js';
import { locateTranscript } from './locate-transcript.js';
import { systemMessage } from '../new-events.js';
import type { LaunchPlan } from '../launch/plan.js';
import { receiptsPruned, RESEND_PENDING, turnsLost } from './saved-conversation.js';
import type { SessionWriter } from '../session-writer.js';

/** This many receipts are kept after a successful check, so that a transcript restored from a backup is noticed too. */
const KEPT_RECEIPTS = 20;
/** While one process keeps running, the transcript is checked whenever there are this many receipts. */
const MAX_RECEIPTS = 200;

/**
 * Call this before a new process resumes. If the transcript lacks turns, it tells the user and moves the cursor back.
 */
export async function recoverLostTurns(
  catalog: TranscriptCatalog,
  writer: SessionWriter,
  plan: LaunchPlan,
): Promise<void> {
  const { engine, conversations } = plan.session;
  const { receipts = [], read } = conversations[engine] ?? {};
  const checked = await check(catalog, plan, receipts);
  if (!checked) {
    // The transcript is gone. The vendor usually reports that, but may also start an empty conversation under the same id.
    if (read && receipts.length > 0) await writer.update((record) => turnsLost(record, engine, 0));
    return;
  }
  const { held, intact } = checked;
  const lost = receipts[held];
  if (!lost && intact) return keepReceipts(writer, engine, receipts.slice(-KEPT_RECEIPTS));
  // A vendor may ignore everything before a gap, so the whole dialogue is sent again unless only the end is missing.
  const cursor = intact && held > 0 ? lost!.cursor : 0;
  const notices = lost?.id === RESEND_PENDING ? [] : [lostTurnsNotice(engine)];
  await writer.write(notices, (record) => turnsLost(record, engine, cursor));
}

/** Limits the number of receipts while one process keeps running. The latest turn may not have been written yet. */
export async function pruneReceipts(
  catalog: TranscriptCatalog,
  writer: SessionWriter,
  plan: LaunchPlan,
): Promise<void> {
  const receipts = plan.session.conversations[plan.session.engine]?.receipts ?? [];
  if (receipts.length < MAX_RECEIPTS) return;
  const checked = await check(catalog, plan, receipts);
  if (!checked) return;
  const { held, intact } = checked;
  // If records are missing, one receipt that can never be found is kept, so that the next process detects the loss.
  const proof = intact && held >= receipts.length - KEPT_RECEIPTS ? [] : [{ ...receipts[0]!, id: 'lost' }];
  await keepReceipts(writer, plan.session.engine, [...proof, ...receipts.slice(-KEPT_RECEIPTS)]);
}

export function lostTurnsNotice(engine: string): Message {
  return systemMessage(
    `The transcript of ${engine} has lost part of this conversation, so oct will send that part to the agent again.`,
  );
}

interface ReceiptCheck {
  /** The number of receipts that were found before the first missing one. */
  held: number;
  /** True if the transcript is complete or has lost only its end, and false if it has a gap or a damaged line. */
  intact: boolean;
}

/** Returns undefined if there are no receipts or no transcript. */
async function check(
  catalog: TranscriptCatalog,
  { session, engine }: LaunchPlan,
  receipts: Receipt[],
): Promise<ReceiptCheck | undefined> {
  const adapter = engineFor(engine);
  const found = receipts.length > 0 && (await locateTranscript(catalog, session.conversations[session.engine]!));
  if (!found || !adapter.receiptIn) return undefined;
  const file = await runPaced(openTranscript({ path: found.read.path, vendor: found.conversation.engine }));
  const ids = receipts.map(({ id }) => id);
  const search = (from: number): Promise<FoundReceipts> =>
    findReceipts(file, from, ids, (record) => adapter.receiptIn!(record));
  try {
    let seen = await search(file.lineStart(Math.min(receipts[0]!.bytes, file.size)));
    // The vendor may have rewritten the file, which moves its records.
    if (seen.starts.size === 0) seen = await search(0);
    // Damage before the first receipt is ignored, because those turns have already been sent again.
    if (seen.damaged && seen.starts.size > 0) seen = await search(Math.min(...seen.starts.values()));
    const firstLost = ids.findIndex((id) => !seen.starts.has(id));
    const held = firstLost < 0 ? ids.length : firstLost;
    // A turn that a killed daemon saved no receipt for may follow the missing one.
    const hasGap =
      ids.slice(held).some((id) => seen.starts.has(id)) || seen.latest >= (receipts[held]?.time ?? Infinity);
    return { held, intact: !seen.damaged && !hasGap };
  } finally {
    file.close();
  }
}

interface FoundReceipts {
  /** The byte offset of each receipt's line. */
  starts: Map<string, number>;
  /** The vendor cannot parse one of the lines. */
  damaged: boolean;
  /** The time of the newest record. */
  latest: number;
}

async function findReceipts(
  file: TranscriptFile,
  from: number,
  ids: string[],
  receiptIn: (record: Json) => string | undefined,
): Promise<FoundReceipts> {
  const found: FoundReceipts = { starts: new Map(), damaged: false, latest: 0 };
  const pause = pacer();
  for (const batch of readBatches(file, from, file.size)) {
    // oct can read two records that share a line, but the vendor cannot.
    found.damaged ||= batch.damaged || new Set(batch.records.map(({ start }) => start)).size < batch.records.length;
    for (const { record, start } of batch.records) {
      found.latest = Math.max(found.latest, timeOf(record) ?? 0);
      const id = receiptIn(record);
      if (id === undefined || !ids.includes(id) || found.starts.has(id)) continue;
      found.starts.set(id, start);
    }
    await pause();
  }
  return found;
}

async function keepReceipts(writer: SessionWriter, engine: string, receipts: Receipt[]): Promise<void> {
  await writer.update((record) => receiptsPruned(record, engine, receipts));
}
