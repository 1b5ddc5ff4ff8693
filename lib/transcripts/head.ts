import type { TranscriptFile } from './file.js';
import type { Format, Head } from './format.js';
import { entriesAfter } from './records.js';

/** How far into a file its workspace and its first prompt are looked for. */
export const HEAD_BYTES = 1024 * 1024;

export function readHead(file: TranscriptFile, format: Format): Head | undefined {
  let partial: Head | undefined;
  for (const { record } of entriesAfter(file, 0, HEAD_BYTES)) {
    const head = format.head(record);
    // The oldest rollouts name their workspace only in a later message.
    if (head?.cwd) return { ...head, ...partial, cwd: head.cwd };
    partial ??= head;
  }
  return partial;
}
