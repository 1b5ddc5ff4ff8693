import fs from 'node:fs';
import path from 'node:path';
import { homeInArchive } from './catalog.js';
import { MAX_RECORD_BYTES } from './records.js';

let archivedHome: string | undefined;

/** Claude deletes each side file by its own age, while the conversation lives on. This thread then looks here. */
export function fallBackOn(archive: string): void {
  archivedHome = homeInArchive(archive, 'claude').path;
}

/** In order. Only the last part of the `name` counts: a record cannot point outside its conversation's own folder. */
export function sideFilePaths(transcript: string, name: string): string[] {
  const file = path.join(sideFolder(transcript), path.win32.basename(name));
  const [inHome] = /\/projects\/[^/]+\/[^/]+\/[^/]+\/[^/]+$/.exec(file) ?? [];
  return archivedHome && inHome ? [file, archivedHome + inHome] : [file];
}

export function sideFilesOf(transcript: string): string[] {
  const folder = sideFolder(transcript);
  return fs.existsSync(folder)
    ? fs
        .readdirSync(folder)
        .map((name) => path.join(folder, name))
        .filter(statRegular)
    : [];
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

function sideFolder(transcript: string): string {
  return path.join(transcript.replace(/(?:\/subagents\/(?:[^/]+\/){0,2}[^/]+)?\.jsonl$/, ''), 'tool-results');
}

function statRegular(file: string): fs.Stats | undefined {
  try {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    return stats?.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}
