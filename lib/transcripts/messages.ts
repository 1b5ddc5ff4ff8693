import type { Compaction, Message } from '../protocol/events.js';
import type { Vendor, VendorConversation } from '../protocol/sessions.js';
import { BranchCache } from './branch-cache.js';
import { isAbandoned } from './branches.js';
import { statOf, transcriptAt } from './catalog.js';
import { findCompactions, type FoundCompaction } from './compactions.js';
import { Excerpt } from './excerpt.js';
import { TranscriptFile } from './file.js';
import type { ContextSize } from './format.js';
import { FORMATS } from './formats.js';
import { ancestorsOf } from './lineage.js';
import { pacer } from './pace.js';
import type { Passage } from './passage.js';
import { entriesBefore } from './records.js';

/** How far from the end the last report of usage is looked for. */
const USAGE_REACH = 32 * 1024 * 1024;

type Finding = (Passage | FoundCompaction) & { abandoned?: boolean };
type TranscriptEntry = (Message | Compaction) & { time: string };

/** The line that holds a byte, in a conversation's own file or in one that it goes on from. */
export interface Place {
  path: string;
  offset: number;
}

/** Nothing waits behind what was typed, so a later reading can begin at its `place`. */
interface PlacedEntry {
  entry: TranscriptEntry;
  place?: Place;
  /** A rewind took it back. */
  abandoned?: boolean;
}

/** What a person typed, the root agent's public replies and the compactions on the live branch, oldest first. The text is not scrubbed. */
export async function* readMessages(conversation: VendorConversation, from?: Place): AsyncGenerator<PlacedEntry> {
  for await (const placed of readAllBranches(conversation, from, new BranchCache()))
    if (!placed.abandoned) yield placed;
}

/** What a rewind or a revert has taken back, if there has been one `since` a place. It may include older rewinds. */
export async function readTakenBack(conversation: VendorConversation, since: Place): Promise<TranscriptEntry[]> {
  const branches = new BranchCache();
  const isSameFile = since.path === conversation.path;
  if (isSameFile && !(await hasRewound(conversation, since.offset, branches))) return [];
  const gone = new Map<string, TranscriptEntry>();
  // A revert starts a new file and keeps the old one. A transcript that only moved leaves none behind.
  if (!isSameFile && statOf(since.path)) {
    for await (const { entry } of readMessages({ ...conversation, path: since.path })) gone.set(entry.id, entry);
  }
  for await (const { entry, abandoned } of readAllBranches(conversation, undefined, branches)) {
    if (abandoned) gone.set(entry.id, entry);
    else gone.delete(entry.id);
  }
  return [...gone.values()];
}

async function hasRewound(
  { path, engine }: VendorConversation,
  offset: number,
  branches: BranchCache,
): Promise<boolean> {
  const file = await openPaced(path);
  try {
    const start = file.lineStart(Math.min(offset, file.size));
    const ranges = await branches.abandoned(file, engine, { start, end: file.size, until: Infinity });
    return ranges.some(({ end }) => end >= start);
  } finally {
    file.close();
  }
}

/**
 * The same as `readMessages`, with what was abandoned too. Vendors copy records, so a reading that begins `from` a
 * place asks of each id whether it `cameEarlier`.
 */
export async function* readAllBranches(
  conversation: VendorConversation,
  from: Place | undefined,
  branches: BranchCache,
  cameEarlier: (id: string) => boolean = () => false,
): AsyncGenerator<PlacedEntry> {
  const met = new Set<string>();
  // Only what follows a reply tells whether it was its turn's last word. A compaction does not, and waits behind it.
  const held: PlacedEntry[] = [];
  for await (const { path, batch } of readHistory(conversation, from, branches)) {
    for (const found of batch) {
      if (met.has(found.key) || cameEarlier(found.key)) continue;
      const { abandoned } = found;
      if (!('kind' in found)) {
        met.add(found.key);
        held.push({ entry: compactionOf(found), abandoned });
        continue;
      }
      const { kind, key, helper, aside } = found;
      if (helper === 'step' || kind === 'reasoning' || kind === 'summary') continue;
      const goesOn = kind === 'tool_call' || (kind === 'reply' && !helper);
      for (const placed of held.splice(0)) {
        if (goesOn && placed.entry.type === 'message') placed.entry.progress = true;
        yield placed;
      }
      if (helper || aside || (kind !== 'typed' && kind !== 'reply')) continue;
      met.add(key);
      if (kind === 'typed') yield { entry: messageOf(found, 'user'), place: { path, offset: found.start }, abandoned };
      else held.push({ entry: messageOf(found, 'assistant'), abandoned });
    }
  }
  yield* held;
}

/** How full the context was at the last request. Only Codex writes down the size of the window. */
export async function readContext(conversation: VendorConversation): Promise<ContextSize | undefined> {
  const pause = pacer();
  const file = await openPaced(conversation.path);
  try {
    for (const { record } of entriesBefore(file, file.size, file.size - USAGE_REACH)) {
      const size = FORMATS[conversation.engine].contextSize(record);
      if (size) return size.tokens > 0 ? size : undefined;
      await pause();
    }
    return undefined;
  } finally {
    file.close();
  }
}

function messageOf({ key, text, time }: Passage, role: Message['role']): TranscriptEntry {
  return { type: 'message', id: key, role, text: text.toWellFormed(), time: new Date(time).toISOString() };
}

function compactionOf({ key, time, trigger, tokensBefore, tokensAfter, summary }: FoundCompaction): TranscriptEntry {
  const told = { trigger, tokensBefore, tokensAfter, summary: summary?.toWellFormed() };
  return { type: 'compaction', id: key, state: 'done', method: 'vendor', ...told, time: new Date(time).toISOString() };
}

async function* readHistory(
  { engine, home, path }: VendorConversation,
  from: Place | undefined,
  branches: BranchCache,
): AsyncGenerator<{ path: string; batch: Finding[] }> {
  const homes = [{ vendor: engine, path: home }];
  const transcript = from?.path === path ? undefined : transcriptAt(homes[0]!, path);
  const inherited = transcript ? ancestorsOf(transcript, homes).reverse() : [];
  const stretches = [...inherited, { transcript: { path }, end: Infinity, until: Infinity }];
  const first = stretches.findIndex((stretch) => stretch.transcript.path === from?.path);
  const pause = pacer();
  for (const stretch of stretches.slice(Math.max(0, first))) {
    const file = await openPaced(stretch.transcript.path);
    try {
      const end = Math.min(file.size, stretch.end);
      const offset = file.path === from?.path ? from.offset : 0;
      const start = offset < end ? file.lineStart(offset) : end;
      const ranges = await branches.abandoned(file, engine, { start, end, until: stretch.until });
      for (const found of findInOrder(file, engine, start, end)) {
        for (const each of found) if (isAbandoned(ranges, each.start)) each.abandoned = true;
        yield { path: file.path, batch: found.filter(({ time }) => time <= stretch.until) };
        await pause();
      }
    } finally {
      file.close();
    }
  }
}

/** It looks no further ahead than it has to, since a page is mostly a small part of the file. */
function* findInOrder(file: TranscriptFile, vendor: Vendor, start: number, end: number): Generator<Finding[]> {
  let searched = start;
  for (const passages of new Excerpt(file, vendor, start, end).batches()) {
    const reached = passages.at(-1)?.end ?? searched;
    const compactions = [...findCompactions(file, FORMATS[vendor], searched, reached)].flat();
    yield [...compactions, ...passages].sort((a, b) => a.start - b.start);
    searched = reached;
  }
  yield* findCompactions(file, FORMATS[vendor], searched, end);
}

async function openPaced(path: string): Promise<TranscriptFile> {
  const pause = pacer();
  const steps = TranscriptFile.opening(path);
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    await pause();
  }
}
