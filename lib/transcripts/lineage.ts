// How transcripts belong together: a conversation's own files, what they go on from, and its helpers' files.
import fs from 'node:fs';
import path from 'node:path';
import {
  examine,
  headOf,
  type Home,
  isHelper,
  listHome,
  listTree,
  statOf,
  type Transcript,
  updatedAt,
} from './catalog.js';
import { isCompressed } from './file.js';

/** The archive puts an empty file with this ending beside a copy whose original has lost records. */
export const DIVERGED_SUFFIX = '.diverged';

/** Some of a transcript: the bytes before `end`, and in them the records no later than `until`. */
export interface Stretch {
  transcript: Transcript;
  end: number;
  until: number;
}

export function whole(transcript: Transcript): Stretch {
  return { transcript, end: Infinity, until: Infinity };
}

/** The transcripts that pass a test. Of several copies of one, the first counts. */
export function selectTranscripts(homes: Home[], test: (transcript: Transcript) => boolean): Transcript[] {
  return distinct(everyCopy(homes, test));
}

/** The same, and each copy that may hold other records: any in another home, and some in the archive. */
export function selectWithDiverged(homes: Home[], test: (transcript: Transcript) => boolean): Transcript[] {
  const copies = everyCopy(homes, test);
  const chosen = distinct(copies);
  if (chosen.length === copies.length) return chosen;
  const firsts = new Map(chosen.map((transcript) => [transcript.name, transcript]));
  const archives = new Set(homes.filter(({ isArchive }) => isArchive).map((home) => home.path));
  const diverged = copies.filter((copy) => {
    const first = firsts.get(copy.name)!;
    return copy.home !== first.home && (!archives.has(copy.home) || outlasts(copy, first));
  });
  return [...diverged, ...chosen];
}

/** Whether the original has lost records since the archive copied them. */
function outlasts(copy: Transcript, original: Transcript): boolean {
  if (statOf(copy.path + DIVERGED_SUFFIX)) return true;
  return !isCompressed(original.path) && (statOf(copy.path)?.size ?? 0) > (statOf(original.path)?.size ?? 0);
}

function everyCopy(homes: Home[], test: (transcript: Transcript) => boolean): Transcript[] {
  return homes.flatMap((home) => [...listHome(home)].flatMap((transcripts) => transcripts.filter(test)));
}

export function distinct(transcripts: Transcript[]): Transcript[] {
  const chosen = new Map<string, Transcript>();
  for (const transcript of transcripts) {
    const first = chosen.get(transcript.name);
    if (!first || (first.home === transcript.home && supersedes(transcript, first)))
      chosen.set(transcript.name, transcript);
  }
  return [...chosen.values()];
}

/** A conversation whose workspace moved can lie in two of Claude's project folders. */
function supersedes(one: Transcript, other: Transcript): boolean {
  const updated = (transcript: Transcript): number => updatedAt(transcript, examine(transcript)?.mtimeMs ?? 0);
  return one.vendor === 'claude' && updated(one) > updated(other);
}

/** The file that a conversation is writing now: each revert starts another, with a later name. */
export function currentOf(transcripts: Transcript[]): Transcript {
  const order = ({ id, name, path: file }: Transcript): string => `${id === name ? 0 : 1}${path.basename(file)}`;
  return transcripts.reduce((latest, next) => (order(next) > order(latest) ? next : latest));
}

/** What a fork or a revert goes on from and has no copy of, nearest first. */
export function ancestorsOf(transcript: Transcript, homes: Home[]): Stretch[] {
  const ancestors: Stretch[] = [];
  const met = new Set([transcript.name]);
  for (let child = transcript; ;) {
    const { base, forkOf, started = 0 } = headOf(child) ?? {};
    // Claude's fork copies only what followed the last compaction.
    const name = base?.rollout ?? (child.vendor === 'claude' ? forkOf : undefined);
    if (!name || met.has(name)) return ancestors;
    met.add(name);
    const [parent] = selectTranscripts(homes, (other) => other.name === name);
    if (!parent) return ancestors;
    ancestors.push({ transcript: parent, end: base?.end ?? Infinity, until: base ? Infinity : started });
    child = parent;
  }
}

/** The byte from which a revert has taken this file back, or Infinity. A revert starts a new file and keeps the old. */
export function revertedAt(transcript: Transcript, homes: Home[]): number {
  if (transcript.vendor !== 'codex') return Infinity;
  const current = currentOf([transcript, ...selectTranscripts(homes, ({ id }) => id === transcript.id)]);
  if (current.name === transcript.name) return Infinity;
  return ancestorsOf(current, homes).find((stretch) => stretch.transcript.name === transcript.name)?.end ?? 0;
}

/** Every helper's transcript in the homes, by the conversation that it worked for, at whatever remove. */
export function looseHelpers(homes: Home[]): Map<string, Transcript[]> {
  const helpers = selectTranscripts(homes, isHelper);
  const parents = new Map(helpers.map((helper) => [helper.id, headOf(helper)?.helperOf]));
  const byRoot = new Map<string, Transcript[]>();
  for (const helper of helpers) {
    let root = helper.id;
    for (let steps = 0; parents.get(root) && steps < parents.size; steps++) root = parents.get(root)!;
    byRoot.set(root, [...(byRoot.get(root) ?? []), helper]);
  }
  return byRoot;
}

/** Where Claude keeps a conversation's large outputs and its helpers' transcripts. */
export function folderOf(transcript: Transcript): string {
  return transcript.path.replace(/\.jsonl$/, '');
}

/** A transcript, and then whatever Claude keeps beside it. */
export function filesOf(transcript: Transcript): string[] {
  const folder = folderOf(transcript);
  if (transcript.vendor !== 'claude' || !statOf(folder)?.isDirectory()) return [transcript.path];
  const files = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return [transcript.path, ...files.map((entry) => path.join(entry.parentPath, entry.name))];
}

export function nestedHelpers(transcript: Transcript): Transcript[] {
  if (transcript.vendor !== 'claude') return [];
  const home = { vendor: transcript.vendor, path: transcript.home };
  // Older versions ran a compaction as a helper, over a copy of the conversation.
  return [...listTree(home, `${folderOf(transcript)}/subagents`, 2)]
    .flatMap(({ transcripts }) => transcripts)
    .filter(({ id }) => !id.startsWith('agent-acompact-'));
}
