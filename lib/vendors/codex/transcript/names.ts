import fs from 'node:fs';
import path from 'node:path';
import { asString } from '../../../protocol/json.js';
import { withFile } from '../../../transcripts/file.js';
import { recordsBefore } from '../../../transcripts/records.js';

/** Codex appends a line to one file in its home whenever a thread is named or renamed. */
export function threadName(home: string, thread: string): string | undefined {
  const index = path.join(home, 'session_index.jsonl');
  if (!home || !fs.existsSync(index)) return undefined;
  return withFile(index, (file) => {
    for (const { record } of recordsBefore(file, file.size, 0, thread)) {
      if (record.id === thread) return asString(record.thread_name).trim() || undefined;
    }
    return undefined;
  });
}
