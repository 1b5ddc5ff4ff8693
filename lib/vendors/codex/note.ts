// Codex runs the hook at the next turn, once for each compaction since the last turn, and not at all if it quit between.
import { basename } from 'node:path';
import { asObject, asObjects, asString } from '../../protocol/json.js';
import { TranscriptFile } from '../../transcripts/file.js';
import { runPaced, type Steps } from '../../transcripts/pace.js';
import { NOTE_PREFIX } from '../../transcripts/own-searches.js';
import { recordsBefore } from '../../transcripts/records.js';
import { parseLongLine } from './transcript/rollout-file.js';

const STEP_BYTES = 1024 * 1024;

/** Whether a compaction or oct's note came last in a rollout. Resolves with undefined for neither, or for another kind of file. */
export async function latestInRollout(path: string): Promise<'compaction' | 'note' | undefined> {
  return basename(path).startsWith('rollout-') ? runPaced(findLatest(path)) : undefined;
}

function* findLatest(path: string): Steps<'compaction' | 'note' | undefined> {
  const file = yield* TranscriptFile.open(path, { parseLongLine });
  try {
    for (let end = file.size; end > 0; end = file.lineStart(Math.max(0, end - STEP_BYTES))) {
      for (const { record } of recordsBefore(file, end, end - STEP_BYTES, ['"compacted"', NOTE_PREFIX])) {
        if (record.type === 'compacted') return 'compaction';
        const { role, content } = asObject(record.payload);
        if (role === 'developer' && asString(asObjects(content)[0]?.text).startsWith(NOTE_PREFIX)) return 'note';
      }
      yield;
    }
    return undefined;
  } finally {
    file.close();
  }
}
