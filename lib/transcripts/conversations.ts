import { sameFolder } from '../config/paths.js';
import type { VendorConversation } from '../protocol/sessions.js';
import { examine, headOf, type Home, isHelper, listHome, type Transcript, updatedAt, workspaceOf } from './catalog.js';
import { ancestorsOf, currentOf, distinct, filesOf, looseHelpers } from './lineage.js';
import { pacer } from './pace.js';
import { readTitle, type Scrub, shortTitle } from './title.js';
import { readingsOf } from './workspace.js';

/** A prefix that fits more than this is plainly too short. */
const MAX_FOUND = 20;

interface Listing {
  cwd?: string;
  limit?: number;
  /** Ids to leave out. */
  except?: Set<string>;
  /** Applied to a title before it is cut short. Without it, titles are not read. */
  scrub?: Scrub;
}

/** An exact id gives one. A conversation that lies in several homes counts in the first. */
export async function findConversations(
  homes: Home[],
  idOrPrefix: string,
  scrub?: Scrub,
): Promise<VendorConversation[]> {
  const found = await conversationsWhere(homes, (transcript) => transcript.id.startsWith(idOrPrefix));
  const exact = found.filter(({ id }) => id === idOrPrefix);
  return newestFirst(
    exact.length > 0 ? exact : found,
    { limit: MAX_FOUND, scrub },
    (transcript) => !isHelper(transcript),
  );
}

/** Newest first, and never a helper's. One that was rewritten to have this `cwd` is met only after `doubtHeads`. */
export async function listConversations(homes: Home[], listing: Listing = {}): Promise<VendorConversation[]> {
  const { cwd, except } = listing;
  const isHere = (transcript: Transcript): boolean =>
    cwd === undefined || readingsOf(workspaceOf(transcript), cwd).some((folder) => sameFolder(folder, cwd));
  const found = await conversationsWhere(homes, (transcript) => !except?.has(transcript.id) && isHere(transcript));
  return newestFirst(
    found,
    listing,
    (transcript) =>
      !isHelper(transcript) &&
      headOf(transcript) !== undefined &&
      transcript.head?.helperOf === undefined &&
      isHere(transcript),
  );
}

/** Every file under its home that it needs: its transcripts and what they go on from, side files and helpers' files. */
export async function conversationFiles({ id, engine, home }: VendorConversation): Promise<string[]> {
  const homes = [{ vendor: engine, path: home }];
  const own = await transcriptsWhere(homes, (transcript) => transcript.id === id);
  const bases = engine === 'codex' ? own.flatMap((transcript) => ancestorsOf(transcript, homes)) : [];
  const transcripts = [...own, ...bases.map(({ transcript }) => transcript), ...(looseHelpers(homes).get(id) ?? [])];
  return [...new Set([...transcripts.map((transcript) => transcript.path), ...own.flatMap(filesOf)])];
}

export async function transcriptsWhere(
  homes: Home[],
  test: (transcript: Transcript) => boolean,
): Promise<Transcript[]> {
  const pause = pacer();
  const found: Transcript[] = [];
  for (const home of homes) {
    for (const transcripts of listHome(home)) {
      for (const transcript of transcripts) {
        const unread = !transcript.head;
        if (test(transcript)) found.push(transcript);
        if (unread && transcript.head) await pause();
      }
      await pause();
    }
  }
  return distinct(found);
}

/** The current transcript of each. */
async function conversationsWhere(homes: Home[], test: (transcript: Transcript) => boolean): Promise<Transcript[]> {
  const current = new Map<string, Transcript>();
  for (const transcript of await transcriptsWhere(homes, test)) {
    const other = current.get(transcript.id);
    if (!other || other.home === transcript.home)
      current.set(transcript.id, currentOf([other ?? transcript, transcript]));
  }
  return [...current.values()];
}

async function newestFirst(
  transcripts: Transcript[],
  { limit = Infinity, scrub }: Listing,
  isWanted: (transcript: Transcript) => boolean,
): Promise<VendorConversation[]> {
  const pause = pacer();
  const dated: [Transcript, number][] = [];
  for (const transcript of transcripts) {
    const stats = examine(transcript);
    if (stats) dated.push([transcript, stats.mtimeMs]);
    await pause();
  }
  const newest: [Transcript, number][] = [];
  for (const [transcript, modified] of dated.sort((a, b) => b[1] - a[1])) {
    // No record is newer than its file, so the remaining files need not be read.
    if (newest.length >= limit && modified <= (newest[limit - 1]?.[1] ?? Infinity)) break;
    await pause();
    if (!isWanted(transcript)) continue;
    const updated = updatedAt(transcript, modified);
    newest.splice(newest.findLastIndex(([, other]) => other >= updated) + 1, 0, [transcript, updated]);
  }
  const conversations: VendorConversation[] = [];
  for (const [transcript, updated] of newest.slice(0, limit)) {
    await pause();
    conversations.push({
      id: transcript.id,
      engine: transcript.vendor,
      cwd: workspaceOf(transcript) ?? '',
      title: (scrub && shortTitle(readTitle(transcript), scrub)) || null,
      updated: new Date(updated).toISOString(),
      home: transcript.home,
      path: transcript.path,
    });
  }
  return conversations;
}
