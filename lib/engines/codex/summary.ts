import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { fields, parseJson, string } from '../json.js';

/** Call it as a compaction starts, and its result as that ends. */
export type WatchSummary = (rollout: string) => () => string | undefined;

const MOST_BYTES = 4 * 2 ** 20;

/** No notification holds the summary, but the rollout gains it, unless the provider encrypted it. */
export const watchSummary: WatchSummary = (rollout) => {
  const start = sizeOf(rollout);
  return () => {
    const records = readFrom(rollout, start).split('\n').map(parseJson).map(fields);
    const message = string(fields(records.findLast(({ type }) => type === 'compacted')?.payload).message);
    return message.replace(/^Another language model started.*\n/, '').trim() || undefined;
  };
};

function sizeOf(file: string): number {
  try {
    return statSync(file).size;
  } catch {
    return 0;
  }
}

function readFrom(file: string, start: number): string {
  const length = sizeOf(file) - start;
  if (length <= 0 || length > MOST_BYTES) return '';
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.alloc(length);
    return bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, length, start));
  } finally {
    closeSync(descriptor);
  }
}
