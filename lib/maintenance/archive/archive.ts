import fs from 'node:fs';
import path from 'node:path';
import { vendorHomes } from '../../config/paths.js';
import { OctError } from '../../protocol/errors.js';
import { newestFirst, VENDORS, type Vendor } from '../../protocol/sessions.js';
import { headOf, isHelper, statOf, transcriptAt, type Home } from '../../transcripts/catalog.js';
import { conversationFiles } from '../../transcripts/conversations.js';
import { isCompressed } from '../../transcripts/file.js';
import { ancestorsOf, currentOf, DIVERGED_SUFFIX, filesOf, selectTranscripts } from '../../transcripts/lineage.js';
import { liveHomes } from '../homes.js';
import { extend } from './copy.js';
import { archiveHome, transcriptsByConversation } from './holdings.js';
import { Marks } from './marks.js';

export interface Archived {
  id: string;
  engine: Vendor;
  cwd: string;
  updated: string;
  bytes: number;
  /** Whether the vendor still has it. */
  live: boolean;
  path: string;
}

/** Newest first. Helpers' files whose conversation was already gone are listed too, under its id. */
export async function listArchive(env: NodeJS.ProcessEnv): Promise<Archived[]> {
  const live = new Set((await liveHomes(env)).flatMap((home) => [...transcriptsByConversation(home).keys()]));
  const held = VENDORS.flatMap((engine) =>
    [...transcriptsByConversation(archiveHome(engine, env))].map(([id, transcripts]): Archived => {
      const own = transcripts.filter((transcript) => transcript.id === id);
      const current = currentOf(own.length > 0 ? own : transcripts);
      const sizes = transcripts.flatMap(filesOf).map((file) => statOf(file)?.size ?? 0);
      return {
        id,
        engine,
        cwd: headOf(current)?.cwd ?? '',
        updated: new Date(statOf(current.path)?.mtimeMs ?? 0).toISOString(),
        bytes: sizes.reduce((sum, size) => sum + size, 0),
        live: live.has(id),
        path: current.path,
      };
    }),
  );
  return held.sort(newestFirst);
}

export function findArchived(held: Archived[], idOrPrefix: string): Archived {
  const fitting = idOrPrefix === '' ? [] : held.filter(({ id }) => id.startsWith(idOrPrefix));
  const [found, other] = fitting.some(({ id }) => id === idOrPrefix)
    ? fitting.filter(({ id }) => id === idOrPrefix)
    : fitting;
  if (!found) throw new OctError('not_found', `The archive has no conversation "${idOrPrefix}"; see oct-archive list.`);
  if (other)
    throw new OctError('invalid', `"${idOrPrefix}" fits both ${found.id} and ${other.id}; give more of the id.`);
  return found;
}

/** Drops all of them or none. The vendor's own files are not touched. */
export function drop(conversations: { id: string }[], env: NodeJS.ProcessEnv): void {
  const ids = conversations.map(({ id }) => id);
  const heirs = heirsOf(ids, [archiveHome('codex', env)]);
  for (const id of ids) {
    const heir = heirs.get(id);
    if (heir) throw new OctError('conflict', `${heir} is a fork of ${id} and needs its records; drop both or neither.`);
  }
  for (const id of ids) new Marks('released', env).add(id);
  deleteCopies(ids, env);
}

export function deleteCopies(ids: string[], env: NodeJS.ProcessEnv): void {
  for (const vendor of VENDORS) {
    const home = archiveHome(vendor, env);
    const held = transcriptsByConversation(home);
    // A transcript goes after its side files, so that a drop which was cut short can be repeated.
    for (const file of ids
      .flatMap((id) => held.get(id) ?? [])
      .flatMap(filesOf)
      .reverse()) {
      fs.rmSync(file + DIVERGED_SUFFIX, { force: true });
      fs.rmSync(file, { force: true });
      for (let folder = path.dirname(file); folder !== home.path && fs.readdirSync(folder).length === 0;) {
        fs.rmdirSync(folder);
        folder = path.dirname(folder);
      }
    }
  }
  for (const id of ids) new Marks('automatic', env).delete(id);
}

/** For each of `leaving` that a fork which stays goes on from, that fork. A fork does not copy the whole history. */
export function heirsOf(leaving: string[], homes: Home[]): Map<string, string> {
  const ids = new Set(leaving);
  const forks = selectTranscripts(homes, (transcript) => !ids.has(transcript.id) && !isHelper(transcript));
  return new Map(forks.flatMap((fork) => ancestorsOf(fork, homes).map(({ transcript }) => [transcript.id, fork.id])));
}

/** Puts a conversation back into the vendor's home. Returns the files there that differ, which it leaves alone. */
export async function restore(conversation: Archived, env: NodeJS.ProcessEnv): Promise<string[]> {
  const { engine: vendor } = conversation;
  const { path: archive } = archiveHome(vendor, env);
  const home = { vendor, path: vendorHomes(env)[vendor] };
  const differing: string[] = [];
  for (const copy of await conversationFiles({ ...conversation, title: null, home: archive })) {
    if (/\.~\d+~$/.test(copy) || copy.endsWith(DIVERGED_SUFFIX)) continue;
    const name = vendor === 'codex' && transcriptAt(home, copy)?.name;
    const [moved] = name ? selectTranscripts([home], (transcript) => transcript.name === name) : [];
    const target = moved?.path ?? path.join(home.path, path.relative(archive, copy));
    const isRestored = (moved && isCompressed(target)) || extend(copy, target);
    // Claude Code's clean-up goes by this time.
    if (isRestored) fs.utimesSync(target, new Date(), new Date());
    else differing.push(target);
  }
  return differing;
}
