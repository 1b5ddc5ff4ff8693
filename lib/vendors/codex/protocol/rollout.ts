import { closeSync, createReadStream, openSync, readSync, statSync } from 'node:fs';
import { asObject, asString, parseJson } from '../../../protocol/json.js';

/** What only a thread's file on disk can tell. */
export interface Rollouts {
  /** Call it as a compaction starts, and its result as that ends. An encrypted summary is not readable. */
  watchSummary(file: string): () => string | undefined;
  /** A file that cannot be read is taken to hold the text. */
  findText(file: string, text: string, report: (found: boolean) => void): void;
}

const MOST_BYTES = 4 * 2 ** 20;

export const rolloutFiles: Rollouts = {
  watchSummary(file) {
    const start = sizeOf(file);
    return () => {
      const records = readFrom(file, start).split('\n').map(parseJson).map(asObject);
      const message = asString(asObject(records.findLast(({ type }) => type === 'compacted')?.payload).message);
      return message.replace(/^Another language model started.*\n/, '').trim() || undefined;
    };
  },
  findText(file, text, report) {
    void holds(file, Buffer.from(JSON.stringify(text).slice(1, -1))).then(report, () => report(true));
  },
};

async function holds(file: string, wanted: Buffer): Promise<boolean> {
  let window = Buffer.alloc(0);
  for await (const chunk of createReadStream(file, { highWaterMark: 2 ** 20 })) {
    window = Buffer.concat([window.subarray(-wanted.length), chunk as Buffer]);
    if (window.includes(wanted)) return true;
  }
  return false;
}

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
