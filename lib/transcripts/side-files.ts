// A side file holds a tool output that was too large for the transcript.
import fs from 'node:fs';
import path from 'node:path';
import { TRANSCRIPTS } from '../vendors/transcripts.js';
import { homeInArchive } from './home.js';
import type { TranscriptLocation } from './open.js';
import { MAX_RECORD_BYTES } from './records.js';

/** The paths to try, in order. Only the last part of `name` is used, so a record cannot point to another folder. */
export function sideFilePaths(
  { path: transcript, vendor }: TranscriptLocation,
  name: string,
  archive?: string,
): string[] {
  const archived = archive === undefined ? undefined : homeInArchive(archive, vendor);
  const folders = TRANSCRIPTS[vendor].layout.sideFileFolders?.(transcript, archived) ?? [];
  return folders.map((folder) => path.join(folder, path.win32.basename(name)));
}

export function listSideFiles({ path: transcript, vendor }: TranscriptLocation): string[] {
  return (TRANSCRIPTS[vendor].layout.sideFileFolders?.(transcript) ?? [])
    .filter((folder) => fs.existsSync(folder))
    .flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name)))
    .filter(statRegular);
}

/** Returns a string that changes whenever the file does. */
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
