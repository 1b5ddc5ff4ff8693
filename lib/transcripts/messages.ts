import type { Compaction, Message } from '../protocol/events.js';
import type { VendorConversation } from '../protocol/sessions.js';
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

type TranscriptEntry = (Message | Compaction) & { time: string };

/**
 * What a person typed, the root agent's public replies and the compactions, oldest first, from the line that holds
 * the byte `offset`. From 0 it includes the history that the conversation inherited. The text is not scrubbed.
 */
export async function* readMessages(conversation: VendorConversation, offset = 0): AsyncGenerator<TranscriptEntry> {
  const met = new Set<string>();
  // Only what follows a reply tells whether it was its turn's last word. A compaction does not, and waits behind it.
  const held: TranscriptEntry[] = [];
  for await (const batch of readHistory(conversation, offset)) {
    for (const found of batch) {
      if (met.has(found.key)) continue;
      if (!('kind' in found)) {
        met.add(found.key);
        held.push(compactionOf(found));
        continue;
      }
      const { kind, key, helper, aside } = found;
      if (helper === 'step' || kind === 'reasoning' || kind === 'summary') continue;
      const goesOn = kind === 'tool_call' || (kind === 'reply' && !helper);
      for (const entry of held.splice(0))
        yield goesOn && entry.type === 'message' ? { ...entry, progress: true } : entry;
      if (helper || aside || (kind !== 'typed' && kind !== 'reply')) continue;
      met.add(key);
      if (kind === 'typed') yield messageOf(found, 'user');
      else held.push(messageOf(found, 'assistant'));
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
  offset: number,
): AsyncGenerator<(Passage | FoundCompaction)[]> {
  const homes = [{ vendor: engine, path: home }];
  const transcript = offset === 0 ? transcriptAt(homes[0]!, path) : undefined;
  const inherited = transcript ? ancestorsOf(transcript, homes).reverse() : [];
  const pause = pacer();
  for (const stretch of [...inherited, { transcript: { path }, end: Infinity, until: Infinity }]) {
    const file = await openPaced(stretch.transcript.path);
    try {
      const end = Math.min(file.size, stretch.end);
      const start = offset < end ? file.lineStart(offset) : end;
      const compactions: FoundCompaction[] = [];
      for (const found of findCompactions(file, FORMATS[engine], start, end)) {
        compactions.push(...found.filter(({ time }) => time <= stretch.until));
        await pause();
      }
      for (const passages of new Excerpt(file, engine, start, end).batches()) {
        const due = compactions.splice(
          0,
          compactions.findLastIndex((one) => one.start <= (passages.at(-1)?.start ?? -1)) + 1,
        );
        yield [...due, ...passages.filter(({ time }) => time <= stretch.until)].sort((a, b) => a.start - b.start);
        await pause();
      }
      yield compactions;
    } finally {
      file.close();
    }
  }
}

async function openPaced(path: string): Promise<TranscriptFile> {
  const pause = pacer();
  const steps = TranscriptFile.opening(path);
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    await pause();
  }
}
