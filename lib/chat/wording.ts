import { referenceTo } from '../protocol/attachments.js';
import type { Approval, Compaction, Message, Turn } from '../protocol/events.js';
import type { Session, SessionState } from '../protocol/sessions.js';
import { isSteering, runningTurn, type History } from './history.js';
import { shortCount } from './units.js';

export const STATE_WORDS: Record<SessionState, string> = {
  idle: 'Idle',
  running: 'Working',
  waiting: 'Needs an answer',
  compacting: 'Compacting',
  terminal: 'In a terminal',
};

export const AFTER_CLEAR = 'Recall still finds what was said.';

export const WAS_CLEARED = `This chat was cleared. ${AFTER_CLEAR}`;
export const CUT_SHORT = 'Cut short: the turn ended before this was finished';

/** The model that last answered, or the chosen one if none has answered since it was chosen. */
export function modelOf({ model, runningModel }: Session): string | undefined {
  return runningModel ?? model ?? undefined;
}

/** One line for a compaction, an approval, or a turn that failed or was stopped. */
export function describeEntry(entry: Turn | Approval | Compaction): string {
  return describe(entry).replace(/\s+/g, ' ').trim();
}

/** What a busy session is doing now. */
export function describeActivity(history: History): string {
  if (history.compaction) return describeEntry(history.compaction);
  if (!runningTurn(history)) return 'Waiting for its turn';
  return history.activity || STATE_WORDS.running;
}

/** What a queued message waits for. */
export function describeWait(history: History, message: Message): string {
  if (!isSteering(history, message)) return 'Queued: it waits for its own turn';
  return history.approvals.length > 0 ? 'Read once you have answered' : 'Waiting for the agent to read it';
}

/** The heading of a progress message. Most have none. */
export function stageOf({ stage, percent }: Message): string {
  return [stage, percent !== undefined && `${Math.round(percent)}%`].filter(Boolean).join(' · ');
}

export function isGranted({ state }: Approval): boolean {
  return state === 'allowed' || state === 'answered';
}

export function titleOf({ name, title }: Pick<Session, 'name' | 'title'>): string {
  return name ?? title ?? 'New session';
}

/** A message's text without the lines that name its attachments, for a view that shows those by themselves. */
export function typedText({ text, attachments = [] }: Pick<Message, 'text' | 'attachments'>): string {
  if (attachments.length === 0) return text;
  const references = new Set(attachments.map(referenceTo));
  const lines = text.split('\n').filter((line) => !references.has(line));
  return lines.join('\n').trimEnd();
}

function describe(entry: Turn | Approval | Compaction): string {
  if (entry.type === 'approval') return describeApproval(entry);
  if (entry.type === 'compaction') return describeCompaction(entry);
  if (entry.cancelled) return 'Cancelled';
  return withCause(entry.state === 'stopped' ? 'Stopped' : 'The turn failed', entry.error);
}

function describeApproval({ state, summary, question, answer, kind }: Approval): string {
  const subject = kind === 'question' ? (question?.trim().split('\n')[0] ?? summary) : summary;
  if (state === 'answered') return `Answered: ${subject} → ${answer}`;
  const verdicts = {
    pending: 'Needs an answer',
    allowed: answer === 'always' ? 'Always allowed' : 'Allowed',
    denied: 'Denied',
    expired: 'Not answered in time',
    withdrawn: 'Withdrawn',
  };
  return `${verdicts[state]}: ${subject}`;
}

export function describeCompaction({
  state,
  trigger,
  tokensBefore,
  tokensAfter,
  error,
}: Omit<Compaction, 'type' | 'id' | 'method'>): string {
  if (state === 'running') return 'Compacting the context';
  if (state === 'failed') return withCause('Compaction failed', error);
  const what = trigger === 'auto' ? 'Context compacted automatically' : 'Context compacted';
  const from = tokensBefore === undefined ? '' : ` from ${shortCount(tokensBefore)}`;
  const to = tokensAfter === undefined ? '' : ` to ${shortCount(tokensAfter)}`;
  return from || to ? `${what}${from}${to} tokens` : what;
}

function withCause(what: string, cause: string | undefined): string {
  return cause ? `${what}: ${cause}` : what;
}
