import { asObject, asString, type Json, parseJson } from '../../../protocol/json.js';
import { textsOf } from '../../../transcripts/content.js';
import { timeOf } from '../../../transcripts/format.js';
import type { ParsedPassage, RecordContext } from '../../../transcripts/passage.js';
import { promptPassages } from './prompts.js';

/**
 * A prompt typed mid-turn is written when it is queued, and mostly again when it is delivered. The queue's row counts
 * only where no delivery follows, and no hook of the user's blocked it.
 */
export function queuedPassages(record: Json, context: RecordContext): ParsedPassage[] {
  if (record.operation !== 'enqueue' || isTaskNotice(asString(record.content))) return [];
  const typed = promptPassages(record.content, context).find(({ kind }) => kind === 'typed');
  const fate = typed && fateOf(typed.text.trim(), context);
  return typed && fate !== 'settled' ? [{ ...typed, aside: fate === 'waiting' || typed.text.startsWith('/') }] : [];
}

/** Some versions also queue a note to themselves when background work starts. */
function isTaskNotice(content: string): boolean {
  const notice = asObject(content.startsWith('{') && parseJson(content));
  return 'task_id' in notice && ('task_type' in notice || 'tool_use_id' in notice);
}

function fateOf(prompt: string, context: RecordContext): 'settled' | 'unrecorded' | 'waiting' {
  let leftQueue = Infinity;
  for (const record of context.later()) {
    if (isBlocking(record, prompt)) return 'settled';
    if (record.type === 'queue-operation' && record.operation !== 'enqueue') leftQueue = timeOf(record) ?? 0;
    // The agent went on, and no record took what left the queue. What it said before may be written after.
    if (record.type === 'assistant' && (timeOf(record) ?? 0) >= leftQueue) return 'unrecorded';
    const content = deliveredBy(record);
    if (textsOf(content).length === 0) continue;
    // Prompts that waited together are delivered as one, a line each.
    const isOurs = ({ text }: ParsedPassage): boolean => `\n${text.trim()}\n`.includes(`\n${prompt}\n`);
    if (promptPassages(content, context).some(isOurs)) return 'settled';
    leftQueue = Infinity;
  }
  return 'waiting';
}

function isBlocking({ promptSubmitEnding, content }: Json, prompt: string): boolean {
  const [, original = ''] = /\nOriginal prompt: ([^]*)/.exec(asString(content)) ?? [];
  return asObject(promptSubmitEnding).promptKept === false && original.includes(prompt);
}

function deliveredBy(record: Json): unknown {
  if (record.type === 'user') return record.isMeta ? undefined : asObject(record.message).content;
  return asObject(record.attachment).prompt;
}
