import type { VendorConversation } from '../protocol/sessions.js';
import { transcriptAt } from './catalog.js';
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

export interface TranscriptMessage {
  id: string;
  role: 'user' | 'assistant';
  text: string;
  time: string;
  /** A reply that was not its turn's last word. */
  progress?: true;
}

/**
 * What a person typed and the root agent's public replies, oldest first, from the line that holds the byte `offset`.
 * From 0 it includes the history that the conversation inherited. The text is not scrubbed.
 */
export async function* readMessages(conversation: VendorConversation, offset = 0): AsyncGenerator<TranscriptMessage> {
  const met = new Set<string>();
  let reply: TranscriptMessage | undefined;
  for await (const passages of readHistory(conversation, offset)) {
    for (const passage of passages) {
      const { kind, key, helper, aside } = passage;
      if (helper === 'step' || kind === 'reasoning' || kind === 'summary' || met.has(key)) continue;
      const goesOn = kind === 'tool_call' || (kind === 'reply' && !helper);
      if (reply) yield goesOn ? { ...reply, progress: true } : reply;
      reply = undefined;
      if (helper || aside || (kind !== 'typed' && kind !== 'reply')) continue;
      met.add(key);
      if (kind === 'typed') yield messageOf(passage, 'user');
      else reply = messageOf(passage, 'assistant');
    }
  }
  if (reply) yield reply;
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

function messageOf({ key, text, time }: Passage, role: TranscriptMessage['role']): TranscriptMessage {
  return { id: key, role, text: text.toWellFormed(), time: new Date(time).toISOString() };
}

async function* readHistory({ engine, home, path }: VendorConversation, offset: number): AsyncGenerator<Passage[]> {
  const homes = [{ vendor: engine, path: home }];
  const transcript = offset === 0 ? transcriptAt(homes[0]!, path) : undefined;
  const inherited = transcript ? ancestorsOf(transcript, homes).reverse() : [];
  const pause = pacer();
  for (const stretch of [...inherited, { transcript: { path }, end: Infinity, until: Infinity }]) {
    const file = await openPaced(stretch.transcript.path);
    try {
      const end = Math.min(file.size, stretch.end);
      for (const passages of new Excerpt(file, engine, offset < end ? file.lineStart(offset) : end, end).batches()) {
        yield passages.filter(({ time }) => time <= stretch.until);
        await pause();
      }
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
