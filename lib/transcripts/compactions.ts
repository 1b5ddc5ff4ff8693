import path from 'node:path';
import type { TranscriptFile } from './file.js';
import { type CompactionDetails, type TranscriptFormat, timeOf } from './format.js';
import { summaryWithoutContext } from './own-searches.js';
import { displayed } from './passage.js';
import { recordsAfter, recordsBefore, readBatches, withoutPositions } from './records.js';

/** How many bytes apart the records of one compaction may be. */
const REACH = 4 * 1024 * 1024;

export interface FoundCompaction extends CompactionDetails {
  key: string;
  time: number;
  /** The first byte of its line. */
  start: number;
}

/** Yields the compactions in a range of whole lines, oldest first, in batches. */
export function* findCompactions(
  file: TranscriptFile,
  format: TranscriptFormat,
  from: number,
  to: number,
): Generator<FoundCompaction[]> {
  for (const { records } of readBatches(file, from, to, format.compactionMarker)) {
    yield records.flatMap(({ record, start, end }) => {
      const earlier = withoutPositions(recordsBefore(file, start, start - REACH));
      const later = withoutPositions(recordsAfter(file, end, end + REACH));
      const found = format.isCompaction(record) && format.compaction(record, earlier, later);
      if (!found) return [];
      const key = found.key || `${path.basename(file.path, '.zst')}:${start}`;
      return {
        ...found,
        key,
        time: timeOf(record) ?? 0,
        start,
        summary: displayed(summaryWithoutContext(found.summary ?? '')) || undefined,
      };
    });
  }
}
