// Which transcripts lie in a vendor's home. A folder is listed again only when it has changed.
import fs from 'node:fs';
import path from 'node:path';
import type { Vendor } from '../protocol/sessions.js';
import { withFile } from './file.js';
import type { Head } from './format.js';
import { FORMATS } from './formats.js';
import { readHead } from './head.js';
import { readLastTime, readMove } from './tail.js';

export interface Home {
  vendor: Vendor;
  path: string;
  isArchive?: true;
}

export interface Transcript {
  readonly vendor: Vendor;
  readonly home: string;
  readonly path: string;
  /** Its conversation's id, or its helper's. */
  readonly id: string;
  /** The same for every copy of it, and its own for each file of a conversation. */
  readonly name: string;
  /** These three are cached until the file changes. */
  head?: Head;
  workspace?: string;
  lastTime?: number;
  /** Its change time when it was last examined, and the round in which that was. */
  changed?: number;
  round?: number;
}

export interface Folder {
  path: string;
  changed: number;
  folders: string[];
  transcripts: Transcript[];
}

/** A file system's clock ticks slowly: what changed this recently may change again under the same time. */
export const CLOCK_TICK_MS = 25;

const FILE_NAME = {
  claude: /^(.+)\.jsonl$/,
  codex: /^rollout-(?:\d{4}-\d\d-\d\d(?:T\d\d-\d\d-\d\d)?-)?([^_]+)(?:_(.+))?\.jsonl(?:\.zst)?$/,
};
const ROOTS = { claude: { projects: 1 }, codex: { sessions: 3, archived_sessions: 3 } };

const folders = new Map<string, Folder>();
let departed = 0;
let round: number | undefined;

/** The archive holds a home for each vendor, laid out as the vendor's own, so whatever reads one reads the other. */
export function homeInArchive(archive: string, vendor: Vendor): Home {
  return { vendor, path: path.join(archive, vendor), isArchive: true };
}

/** Grows whenever a listing finds that a transcript or a folder has gone. */
export function departures(): number {
  return departed;
}

/** Claude's helpers that have a folder of their own are not among them. */
export function* foldersOf(home: Home): Generator<Folder> {
  for (const [root, depth] of Object.entries(ROOTS[home.vendor]))
    yield* listTree(home, path.join(home.path, root), depth);
}

/** A folder's worth at a time. */
export function* listHome(home: Home): Generator<Transcript[]> {
  for (const { transcripts } of foldersOf(home)) yield transcripts;
}

export function* listTree(home: Home, directory: string, depth: number): Generator<Folder> {
  const folder = listFolder(home, directory);
  if (!folder) return;
  yield folder;
  if (depth > 0) for (const inner of folder.folders) yield* listTree(home, inner, depth - 1);
}

export function transcriptAt(home: Home, file: string): Transcript | undefined {
  const [, id, revert] = FILE_NAME[home.vendor].exec(path.basename(file)) ?? [];
  if (!id) return undefined;
  return {
    vendor: home.vendor,
    home: home.path,
    path: file,
    id,
    name: revert ?? id,
    head: undefined,
    workspace: undefined,
    lastTime: undefined,
    changed: undefined,
    round: undefined,
  };
}

/** From now on, no head is given again before its file has been examined. */
export function doubtHeads(): void {
  round = (round ?? 0) + 1;
}

/** Asks after its file, and forgets the head of one that has changed. */
export function examine(transcript: Transcript): fs.Stats | undefined {
  const stats = statOf(transcript.path);
  if (stats?.ctimeMs !== transcript.changed) transcript.head = transcript.workspace = transcript.lastTime = undefined;
  transcript.changed = stats ? settledTime(stats) : NaN;
  transcript.round = round;
  return stats;
}

/** Undefined for a file that cannot be read, or that holds no conversation yet. */
export function headOf(transcript: Transcript): Head | undefined {
  if (transcript.round !== round) examine(transcript);
  try {
    return (transcript.head ??= withFile(transcript.path, 256 * 1024, (file) =>
      readHead(file, FORMATS[transcript.vendor]),
    ));
  } catch {
    return undefined;
  }
}

/** The folder that its conversation is in now. */
export function workspaceOf(transcript: Transcript): string | undefined {
  const first = headOf(transcript)?.cwd;
  return first && (transcript.workspace ??= readMove(transcript, first) ?? first);
}

/** The time of its last record, since copying or touching a file changes the time at which it was `modified`. */
export function updatedAt(transcript: Transcript, modified: number): number {
  return Math.min(modified, (transcript.lastTime ??= readLastTime(transcript) ?? Infinity));
}

export function isHelper(transcript: Transcript): boolean {
  return transcript.vendor === 'claude'
    ? transcript.id.startsWith('agent-')
    : headOf(transcript)?.helperOf !== undefined;
}

/** Undefined for whatever is gone or out of reach. */
export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Its change time, or one that equals no other if it may change again under that time. */
function settledTime({ ctimeMs }: fs.Stats): number {
  return Date.now() - ctimeMs > CLOCK_TICK_MS ? ctimeMs : NaN;
}

function listFolder(home: Home, directory: string): Folder | undefined {
  const known = folders.get(directory);
  const stats = statOf(directory);
  if (known && known.changed === stats?.ctimeMs) return known;
  folders.delete(directory);
  if (!stats?.isDirectory()) return undefined;
  const folder: Folder = {
    path: directory,
    changed: settledTime(stats),
    folders: [],
    transcripts: [],
  };
  const before = new Map(known?.transcripts.map((transcript) => [transcript.path, transcript]));
  for (const entry of entriesOf(directory)) {
    const file = `${directory}/${entry.name}`;
    const kind = entry.isSymbolicLink() ? statOf(file) : entry;
    // A link's target can come with no change to the folder.
    if (!kind) folder.changed = NaN;
    if (kind?.isDirectory()) folder.folders.push(file);
    const transcript = kind?.isFile() ? (before.get(file) ?? transcriptAt(home, file)) : undefined;
    if (!transcript) continue;
    folder.transcripts.push(transcript);
  }
  const left = new Set([...folder.folders, ...folder.transcripts]);
  if (known && ![...known.folders, ...known.transcripts].every((each) => left.has(each))) departed++;
  folders.set(directory, folder);
  return folder;
}

function entriesOf(directory: string): fs.Dirent[] {
  try {
    return fs.readdirSync(directory, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}
