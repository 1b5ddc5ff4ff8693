import type { TranscriptPart } from './listing.js';
import { openTranscript } from './open.js';
import { pacer, runPaced } from './pace.js';
import { readBatches, type LocatedRecord } from './records.js';

/** Yields the records of a part of a transcript, and lets other work run in between. */
export async function* recordsOfPart(
  { transcript, end }: TranscriptPart,
  marker?: string[],
): AsyncGenerator<LocatedRecord> {
  const file = await runPaced(openTranscript(transcript));
  const pause = pacer();
  try {
    for (const batch of readBatches(file, 0, Math.min(end, file.size), marker)) {
      yield* batch.records;
      await pause();
    }
  } finally {
    file.close();
  }
}
