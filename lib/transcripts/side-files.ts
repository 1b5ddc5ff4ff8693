import fs from 'node:fs';
import path from 'node:path';
import { MAX_RECORD_BYTES } from './records.js';

/** Only the last part of the `name` counts: a record cannot point outside its conversation's own folder. */
export function sideFilePath(transcript: string, name: string): string {
  return path.join(
    transcript.replace(/(?:\/subagents\/(?:[^/]+\/){0,2}[^/]+)?\.jsonl$/, ''),
    'tool-results',
    path.win32.basename(name),
  );
}

/** Changes whenever the file does. */
export function sideFileStamp(file: string): string {
  const stats = statRegular(file);
  return stats ? `${stats.size}-${stats.mtimeMs}` : '';
}

export function readSideFile(file: string): { text: string; whole: boolean } | undefined {
  const stats = statRegular(file);
  if (!stats) return undefined;
  try {
    if (fs.lstatSync(path.dirname(file)).isSymbolicLink()) return undefined;
    const bytes = Buffer.allocUnsafe(Math.min(stats.size, MAX_RECORD_BYTES));
    const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW);
    try {
      const length = fs.readSync(descriptor, bytes);
      return { text: new TextDecoder().decode(bytes.subarray(0, length)), whole: length === stats.size };
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
}

function statRegular(file: string): fs.Stats | undefined {
  try {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    return stats?.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}
