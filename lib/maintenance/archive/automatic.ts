// The copies that oct makes without being asked: of each session's conversations, and after setup of a terminal's.
import { octPaths } from '../../config/paths.js';
import { VENDORS, type Vendor } from '../../protocol/sessions.js';
import { statOf, type Home, type Transcript } from '../../transcripts/catalog.js';
import { ancestorsOf } from '../../transcripts/lineage.js';
import { deleteCopies, heirsOf } from './archive.js';
import { archiveHome, transcriptsByConversation } from './holdings.js';
import { keepConversation } from './keep.js';
import { withWriteLock } from './lock.js';
import { Marks } from './marks.js';

export interface ConversationRef {
  id: string;
  vendor: Vendor;
  home: string;
}

export interface ArchiveJob {
  /** Conversations that have just been used. They are kept even if they were released before. */
  used?: ConversationRef[];
  /** Conversations that are kept unless they were released. */
  known?: ConversationRef[];
  /** Homes whose conversations all count as `known`. */
  homes?: Home[];
  /** The ids of conversations whose session was removed. */
  release?: string[];
}

/** Returns a message for each file that could not be copied. */
export function runArchiveJob(job: ArchiveJob, env: NodeJS.ProcessEnv): Promise<string[]> {
  return withWriteLock(env, () => {
    const { used = [], known = [], homes = [], release = [] } = job;
    const released = new Marks('released', env);
    for (const { id } of used) released.delete(id);
    for (const id of release) released.add(id);
    if (release.length > 0) deleteReleased(env);

    const idsByHome = new Map<string, { home: Home; ids?: Set<string> }>();
    for (const home of homes) idsByHome.set(`${home.vendor} ${home.path}`, { home });
    for (const { id, vendor, home } of [...used, ...known]) {
      const entry = idsByHome.get(`${vendor} ${home}`) ?? { home: { vendor, path: home }, ids: new Set() };
      idsByHome.set(`${vendor} ${home}`, entry);
      entry.ids?.add(id);
    }
    return [...idsByHome.values()]
      .filter(({ home }) => home.path !== octPaths(env).sample)
      .flatMap(({ home, ids }) => keepInHome(home, ids, env));
  });
}

/** With no `ids`, all of the home's conversations. The oldest go first, as the vendor will delete them first. */
function keepInHome(home: Home, ids: Set<string> | undefined, env: NodeJS.ProcessEnv): string[] {
  const [automatic, released] = [new Marks('automatic', env), new Marks('released', env)];
  const live = transcriptsByConversation(home);
  const held = new Set(transcriptsByConversation(archiveHome(home.vendor, env)).keys());
  const wanted = [...live.keys()].filter((id) => (ids?.has(id) ?? true) && !released.has(id));
  const ancestors = wanted
    .flatMap((id) => live.get(id)!.filter((transcript) => transcript.id === id))
    .flatMap((transcript) => ancestorsOf(transcript, [home]).map((ancestor) => ancestor.transcript.id))
    .filter((id) => !wanted.includes(id));
  // A conversation that is copied only because a fork goes on from it leaves the archive with that fork.
  for (const id of ancestors) if (!held.has(id)) released.add(id);

  return [...new Set([...wanted, ...ancestors])]
    .map((id) => ({ id, transcripts: live.get(id) ?? [] }))
    .map((conversation) => ({ ...conversation, modified: oldestChange(conversation.transcripts) }))
    .sort((a, b) => a.modified - b.modified)
    .flatMap(({ id, transcripts }) => {
      if (!held.has(id)) automatic.add(id);
      return keepConversation(transcripts, home, env).failures;
    });
}

function oldestChange(transcripts: Transcript[]): number {
  return Math.min(...transcripts.map(({ path }) => statOf(path)?.mtimeMs ?? Date.now()));
}

/** Deletes each automatic copy that was released, unless a fork that stays needs its records. */
function deleteReleased(env: NodeJS.ProcessEnv): void {
  const released = new Marks('released', env);
  const leaving = new Marks('automatic', env).list().filter((id) => released.has(id));
  const homes = VENDORS.map((vendor) => archiveHome(vendor, env));
  const heirs = heirsOf(leaving, homes);
  deleteCopies(
    leaving.filter((id) => !heirs.has(id)),
    env,
  );
}
