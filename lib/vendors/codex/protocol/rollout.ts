import { statOf, TranscriptFile } from '../../../transcripts/file.js';
import { runPaced, type Steps } from '../../../transcripts/pace.js';
import { recordsBefore } from '../../../transcripts/records.js';
import { summaryIn } from '../transcript/compaction.js';
import { withRollout } from '../transcript/rollout-file.js';

/** Reads from a thread's rollout what the protocol does not report. */
export interface Rollouts {
  /** Call this when a compaction starts, and call its result when it ends. An encrypted summary gives undefined. */
  watchSummary(file: string): () => string | undefined;
  /** Reports whether the file contains the text. It reports true if the file cannot be read. */
  findText(file: string, text: string, report: (found: boolean) => void): void;
}

const STEP_BYTES = 256 * 1024;

export const rolloutFiles: Rollouts = {
  watchSummary(path) {
    const start = statOf(path)?.size ?? 0;
    return () => statOf(path) && withRollout(path, (file) => summarySince(file, start));
  },
  findText(path, text, report) {
    void runPaced(contains(path, JSON.stringify(text).slice(1, -1))).then(report, () => report(true));
  },
};

function summarySince(file: TranscriptFile, start: number): string | undefined {
  for (const { record } of recordsBefore(file, file.size, start, '"compacted"')) {
    if (record.type === 'compacted') return summaryIn(record).trim() || undefined;
  }
  return undefined;
}

function* contains(path: string, text: string): Steps<boolean> {
  const file = yield* TranscriptFile.open(path);
  try {
    for (let start = 0; start < file.size; start += STEP_BYTES) {
      if (file.includes(text, start, start + STEP_BYTES)) return true;
      yield;
    }
    return false;
  } finally {
    file.close();
  }
}
