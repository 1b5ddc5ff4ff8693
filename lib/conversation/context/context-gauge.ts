import type { Message } from '../../protocol/events.js';
import { CONTEXT_LEVELS } from '../../protocol/sessions.js';
import type { SessionRecord } from '../../store/session-record.js';
import type { ContextSize } from '../../transcripts/format.js';
import { systemMessage } from '../new-events.js';
import { contextEstimated, contextMeasured } from './saved-conversation.js';
import type { SessionWriter } from '../session-writer.js';

const WARNINGS = [CONTEXT_LEVELS.full, CONTEXT_LEVELS.high];

/** When the context falls below this percentage, the warnings may be given again. */
const RECOVERED = 50;

export async function recordContext(
  writer: SessionWriter,
  engine: string,
  tokens: number,
  window: number,
): Promise<void> {
  const record = writer.record;
  if (!record || !(window > 0)) return;
  const percent = percentOf(tokens, window);
  const warning = WARNINGS.find((level) => percent >= level && (record.warnedAt ?? 0) < level);
  await writer.write(warning === undefined ? [] : [warningAt(warning, record)], (current) => ({
    ...contextMeasured(current, engine, percent, window),
    warnedAt: percent < RECOVERED ? undefined : (warning ?? current.warnedAt),
  }));
}

/** For a transcript that does not record its window. Another session with the same model may have measured it. */
export async function estimateContext(
  writer: SessionWriter,
  { tokens, likelyWindow }: ContextSize,
  sessions: SessionRecord[],
): Promise<void> {
  const { engine, runningModel } = writer.record ?? {};
  const measured = sessions
    .filter((other) => other.runningModel && other.runningModel === runningModel && other.engine === engine)
    .map((other) => other.conversations[other.engine]?.window);
  const window = measured.findLast((size) => size !== undefined && size >= tokens) ?? likelyWindow;
  if (engine && window) await writer.update((record) => contextEstimated(record, engine, percentOf(tokens, window)));
}

function percentOf(tokens: number, window: number): number {
  return Math.min(100, Math.round((100 * tokens) / window));
}

/** The id is fixed, so the journal drops a second warning that is made before the first is committed. */
function warningAt(level: number, { generation, updated, engine, conversations }: SessionRecord): Message {
  const kept = engine in conversations ? ', and recall still finds what is dropped' : '';
  const text = `The context is over ${level}% full. Compacting frees it${kept}.`;
  return { ...systemMessage(text), id: `context-${level}-${generation}-${updated}` };
}
