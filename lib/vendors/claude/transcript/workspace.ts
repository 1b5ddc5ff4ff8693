import path from 'node:path';
import { asString } from '../../../protocol/json.js';
import type { TranscriptFile } from '../../../transcripts/file.js';
import { recordsBefore } from '../../../transcripts/records.js';

/** Claude Code repeats the record of a move as the file grows, and itself looks for it only this near the end. */
const TAIL_BYTES = 64 * 1024;
/** Claude Code cuts the name of a project's folder at this length, and appends a hash. */
const FOLDER_NAME_CHARACTERS = 200;

/** The folder to which `/cd` last moved a conversation that began in `first`. */
export function movedTo(file: TranscriptFile, first: string): string | undefined {
  const reach = isFiledUnder(file.path, first) || lastFolder(file) === first ? TAIL_BYTES : file.size;
  for (const { record } of recordsBefore(file, file.size, file.size - reach, '"relocatedCwd"')) {
    if (record.type === 'relocated') return asString(record.relocatedCwd) || undefined;
  }
  return undefined;
}

function isFiledUnder(transcript: string, workspace: string): boolean {
  const name = workspace.replace(/[^a-zA-Z0-9]/g, '-').slice(0, FOLDER_NAME_CHARACTERS);
  return path.basename(path.dirname(transcript)).slice(0, FOLDER_NAME_CHARACTERS) === name;
}

function lastFolder(file: TranscriptFile): unknown {
  for (const { record } of recordsBefore(file, file.size, file.size - TAIL_BYTES, '"cwd"')) return record.cwd;
  return undefined;
}
