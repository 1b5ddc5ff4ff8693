import type { TranscriptFile } from './file.js';
import type { Format, Head } from './format.js';
import { entriesAfter, type Entry, MAX_RECORD_BYTES } from './records.js';

/** How far into a file its workspace and its first prompt are looked for. */
export const HEAD_BYTES = 1024 * 1024;
/** These are read whatever their size, as a huge first prompt may be written more than once. */
const HEAD_RECORDS = 32;

export function* openingEntries(file: TranscriptFile): Generator<Entry> {
  let count = 0;
  for (const entry of entriesAfter(file, 0, HEAD_BYTES + 2 * MAX_RECORD_BYTES)) {
    if (++count > HEAD_RECORDS && entry.start >= HEAD_BYTES) return;
    yield entry;
  }
}

export function readHead(file: TranscriptFile, format: Format): Head | undefined {
  let partial: Head | undefined;
  for (const { record } of openingEntries(file)) {
    const head = format.head(record);
    // The oldest rollouts name their workspace only in a later message.
    if (head?.cwd) return { ...head, ...partial, cwd: head.cwd };
    partial ??= head;
  }
  return partial;
}
