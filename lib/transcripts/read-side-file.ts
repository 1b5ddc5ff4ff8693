import fs from 'node:fs';
import path from 'node:path';
import { MAX_RECORD_BYTES } from './records.js';

/** Returns a string that changes whenever the file does. */
export function sideFileStamp(file: string): string {
  const stats = statSideFile(file);
  return stats ? `${stats.size}-${stats.mtimeMs}` : '';
}

export function readSideFile(file: string): { text: string; whole: boolean } | undefined {
  const stats = statSideFile(file);
  if (!stats) return undefined;
  try {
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

/** Refuses links, and another user's file in a folder that everyone can write to. */
export function statSideFile(file: string): fs.Stats | undefined {
  try {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    const folder = fs.lstatSync(path.dirname(file));
    const isForeign = (folder.mode & fs.constants.S_IWOTH) !== 0 && stats.uid !== process.getuid?.();
    return folder.isSymbolicLink() || isForeign ? undefined : stats;
  } catch {
    return undefined;
  }
}
