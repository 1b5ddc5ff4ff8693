import { NEWLINE } from '../protocol/frames.js';
import { asObject, isObject, type Json, parseJson } from '../protocol/json.js';
import type { TranscriptFile } from './file.js';
import { salvage } from './salvage.js';

/** Reading starts small, as a neighbour is mostly the next line, and stays small enough for records to die young. */
const FIRST_BATCH_BYTES = 4 * 1024;
const BATCH_BYTES = 256 * 1024;
/** A longer line is passed over. */
export const MAX_RECORD_BYTES = 64 * 1024 * 1024;
/** Codex repeats the history here at each compaction, images and all. It can run to gigabytes. */
const REPEATED_HISTORY = ',"replacement_history":';

/** A record and the bytes of its line. */
export interface Entry {
  record: Json;
  start: number;
  end: number;
}

/** The records of some whole lines. */
export interface Batch {
  entries: Entry[];
  start: number;
  end: number;
  /** Something here could not be read. */
  damaged: boolean;
}

/** Some plain ASCII that a line must hold, or several texts of which it must hold one. */
type Needle = string | string[];

/** `start` and `end` lie between lines. Lines that lack the `needle` are not parsed. */
export function* readBatches(file: TranscriptFile, start: number, end: number, needle?: Needle): Generator<Batch> {
  let size = end - start <= BATCH_BYTES ? BATCH_BYTES : FIRST_BATCH_BYTES;
  for (let position = start; position < end; size = Math.min(BATCH_BYTES, size * 4)) {
    const batch = readBatch(file, position, Math.min(end, position + size), end, needle);
    position = batch.end;
    yield batch;
  }
}

/** The entries of the lines that start from `start` on, and before `limit`. */
export function* entriesAfter(file: TranscriptFile, start: number, limit = Infinity): Generator<Entry> {
  const end = Math.min(file.size, limit);
  for (let position = start, size = FIRST_BATCH_BYTES; position < end; size = Math.min(BATCH_BYTES, size * 4)) {
    const batch = readBatch(file, position, Math.min(file.size, position + size), file.size);
    for (const entry of batch.entries) if (entry.start < end) yield entry;
    position = batch.end;
  }
}

/** Nearest first, the entries of the lines that end by `end`, and after `floor`. */
export function* entriesBefore(file: TranscriptFile, end: number, floor: number, needle?: string): Generator<Entry> {
  for (let size = FIRST_BATCH_BYTES; end > Math.max(0, floor); size = Math.min(BATCH_BYTES, size * 4)) {
    const start = file.lineStart(Math.max(0, floor, end - size));
    yield* [...readBatches(file, start, end, needle)].flatMap((batch) => batch.entries).reverse();
    end = start;
  }
}

export function* recordsOf(entries: Iterable<Entry>): Generator<Json> {
  for (const { record } of entries) yield record;
}

/** The lines that are whole by `stop`, or else the one line that starts here. */
function readBatch(file: TranscriptFile, start: number, stop: number, end: number, needle?: Needle): Batch {
  let bytes = file.read(start, stop);
  const whole = stop === end ? stop - start : bytes.lastIndexOf(NEWLINE) + 1;
  const batch: Batch = { entries: [], start, end: start + whole, damaged: false };
  if (whole === 0) {
    batch.end = Math.min(end, file.lineEnd(stop));
    if (batch.end - start > BATCH_BYTES && takeUnread(file, batch)) return batch;
    bytes = file.read(start, batch.end);
  }
  bytes = bytes.subarray(0, batch.end - start);
  const needles = needle === undefined ? [] : [needle].flat().map((text) => ({ text, at: -1 }));
  for (let from = 0, to = 0; from < bytes.length; from = to) {
    if (needles.length > 0) {
      const found = nextNeedle(bytes, from, needles);
      if (found === Infinity) break;
      from = bytes.lastIndexOf(NEWLINE, found) + 1;
    }
    to = bytes.indexOf(NEWLINE, from) + 1 || bytes.length;
    takeLine(batch, bytes.toString('utf8', from, to), start + from, start + to);
  }
  return batch;
}

/** Each needle remembers where it was last found, so that the bytes are searched only once for it. */
function nextNeedle(bytes: Buffer, from: number, needles: { text: string; at: number }[]): number {
  for (const needle of needles) {
    if (needle.at < from) needle.at = bytes.indexOf(needle.text, from, 'latin1');
    if (needle.at < 0) needle.at = Infinity;
  }
  return Math.min(...needles.map(({ at }) => at));
}

function takeLine(batch: Batch, line: string, start: number, end: number): void {
  // A parse that fails costs ten times one that succeeds.
  if (line.length <= 2 && line.trim() === '') return;
  const value = parseJson(line);
  if (isObject(value)) batch.entries.push({ record: value, start, end });
  if (value !== undefined) return;
  const { records, torn } = salvage(line);
  for (const record of records) batch.entries.push({ record, start, end });
  // A last line with no newline is still being written.
  batch.damaged ||= torn && line.endsWith('\n');
}

/** Deals with a long line that need not, or cannot, be read whole. */
function takeUnread(file: TranscriptFile, batch: Batch): boolean {
  const { start, end } = batch;
  const head = file.read(start, start + BATCH_BYTES);
  const cut = head.indexOf(REPEATED_HISTORY);
  const record = asObject(cut < 0 ? undefined : parseJson(`${head.toString('utf8', 0, cut)}}}`));
  const tooLong = end - start > MAX_RECORD_BYTES;
  const isCompaction = record.type === 'compacted' && 'message' in asObject(record.payload);
  if (isCompaction && (tooLong || !holdsAnotherRecord(file, start + cut, end))) {
    batch.entries.push({ record, start, end });
    return true;
  }
  batch.damaged = tooLong;
  return tooLong;
}

function holdsAnotherRecord(file: TranscriptFile, start: number, end: number): boolean {
  const envelope = '"payload":';
  for (let from = start; from < end; from += BATCH_BYTES - envelope.length) {
    if (file.read(from, Math.min(end, from + BATCH_BYTES)).includes(envelope)) return true;
  }
  return false;
}
