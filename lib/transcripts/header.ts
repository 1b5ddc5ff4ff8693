import type { TranscriptFile } from './file.js';
import type { TranscriptFormat, TranscriptHeader } from './format.js';
import { recordsAfter, type LocatedRecord, MAX_RECORD_BYTES } from './records.js';

/** How far into a file its workspace and its first prompt are looked for. */
export const HEADER_BYTES = 1024 * 1024;
/** These are read whatever their size, as a huge first prompt may be written more than once. */
const HEADER_RECORDS = 32;

export function* firstRecords(file: TranscriptFile): Generator<LocatedRecord> {
  let count = 0;
  for (const located of recordsAfter(file, 0, HEADER_BYTES + 2 * MAX_RECORD_BYTES)) {
    if (++count > HEADER_RECORDS && located.start >= HEADER_BYTES) return;
    yield located;
  }
}

export function readHeader(file: TranscriptFile, format: TranscriptFormat): TranscriptHeader | undefined {
  let partial: TranscriptHeader | undefined;
  for (const { record } of firstRecords(file)) {
    const header = format.header(record);
    // The oldest rollouts name their workspace only in a later message.
    if (header?.cwd) return { ...header, ...partial, cwd: header.cwd };
    partial ??= header;
  }
  return partial;
}
