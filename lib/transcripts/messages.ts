import type { Compaction, Message } from '../protocol/events.js';
import type { Vendor, VendorConversation } from '../protocol/sessions.js';
import { transcriptAt } from './catalog.js';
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

type Finding = Passage | FoundCompaction;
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
}

/**
 * What a person typed, the root agent's public replies and the compactions, oldest first. The text is not scrubbed.
 * Vendors copy records, so a reading that begins `from` a place asks of each id whether it `cameEarlier`.
 */
export async function* readMessages(
  conversation: VendorConversation,
  from?: Place,
  cameEarlier: (id: string) => boolean = () => false,
): AsyncGenerator<PlacedEntry> {
  const met = new Set<string>();
  // Only what follows a reply tells whether it was its turn's last word. A compaction does not, and waits behind it.
  const held: TranscriptEntry[] = [];
  for await (const { path, batch } of readHistory(conversation, from)) {
    for (const found of batch) {
      if (met.has(found.key) || cameEarlier(found.key)) continue;
      if (!('kind' in found)) {
        met.add(found.key);
        held.push(compactionOf(found));
        continue;
      }
      const { kind, key, helper, aside } = found;
      if (helper === 'step' || kind === 'reasoning' || kind === 'summary') continue;
      const goesOn = kind === 'tool_call' || (kind === 'reply' && !helper);
      for (const entry of held.splice(0))
        yield { entry: goesOn && entry.type === 'message' ? { ...entry, progress: true } : entry };
      if (helper || aside || (kind !== 'typed' && kind !== 'reply')) continue;
      met.add(key);
      if (kind === 'typed') yield { entry: messageOf(found, 'user'), place: { path, offset: found.start } };
      else held.push(messageOf(found, 'assistant'));
    }
  }
  for (const entry of held) yield { entry };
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
      for (const found of findInOrder(file, engine, start, end)) {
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
