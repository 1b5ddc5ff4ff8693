import type { Attachment, Session } from './sessions.js';

export type Role = 'user' | 'assistant' | 'system';

export interface Message {
  type: 'message';
  id: string;
  role: Role;
  text: string;
  turn?: string;
  /** Said while the turn went on: not its answer. */
  progress?: true;
  /** The turn ended while the agent was still writing this. */
  cutShort?: true;
  /** A secret in it was replaced. */
  masked?: true;
  stage?: string;
  percent?: number;
  attachments?: Attachment[];
  /** SHA-256 of the attachments' bytes, one file after another. */
  attachmentsHash?: string;
}

export type FinalTurnState = 'done' | 'failed' | 'stopped';
type TurnState = 'queued' | 'running' | FinalTurnState;

export interface Turn {
  type: 'turn';
  id: string;
  state: TurnState;
  /** The user message that asked for it. A turn that the vendor started by itself has none. */
  message?: string;
  /** While it is queued: it is also offered to the running turn, and only stopping that takes it back. */
  steer?: true;
  /** The running turn that this one steered. Both end together, with the same answer. */
  into?: string;
  /** The id of the message that is its answer. */
  answer?: string;
  /** It was stopped while it was still queued. */
  cancelled?: true;
  /** One of the user's hooks turned its message away. The chat keeps that, and no engine is ever told of it. */
  blocked?: true;
  error?: string;
}

/** A permission prompt or a question. */
export interface ApprovalRequest {
  /** A `tool` takes `allow`, `always` or `deny`. A `question` takes any text. */
  kind: 'tool' | 'question';
  summary: string;
  question?: string;
  options?: string[];
  command?: string;
  diff?: string;
  /** What the answer `always` would let run unasked from now on. Without it, `always` only allows this one. */
  always?: string;
}

type ApprovalState = 'pending' | 'allowed' | 'denied' | 'answered' | 'expired' | 'withdrawn';

export interface Approval extends ApprovalRequest {
  type: 'approval';
  id: string;
  /** Absent when background work asks between turns. */
  turn?: string;
  state: ApprovalState;
  answer?: string;
}

export interface Compaction {
  type: 'compaction';
  id: string;
  /** A `skipped` one turned out to be needless or impossible for now, and no chat shows it. */
  state: 'running' | 'done' | 'failed' | 'skipped';
  trigger: 'manual' | 'auto';
  method: 'vendor' | 'checkpoint';
  tokensBefore?: number;
  tokensAfter?: number;
  summary?: string;
  error?: string;
}

/** Unreported usage has `available: false` and null counts, never zeros. */
export interface TokenUsage {
  available: boolean;
  /** Every token read, cached ones included. */
  inputTokens: number | null;
  cachedInputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
}

export const UNREPORTED_USAGE: TokenUsage = {
  available: false,
  inputTokens: null,
  cachedInputTokens: null,
  outputTokens: null,
  costUsd: null,
};

export interface Usage extends TokenUsage {
  type: 'usage';
  purpose: 'turn' | 'cli_compaction' | 'checkpoint';
  engine: string;
  turn?: string;
}

interface Cleared {
  type: 'cleared';
  generation: number;
}

export type EventBody = Message | Turn | Approval | Compaction | Usage | Cleared;

/** `seq` rises through all sessions, so one session's numbers have gaps. */
export type Saved<Body extends EventBody = EventBody> = { seq: number; session: string; time: string } & Body;

/** What a chat shows: messages, ended compactions, ended approvals, and turns that failed or were stopped. */
export type ChatEntry = Saved<Message | Turn | Approval | Compaction>;

/** Sent to whoever is listening and never saved, so it has no `seq`. */
export type PassingEvent =
  /** Adds `text` to the reply being written, or with `reset` replaces it. A saved reply or the turn's end empties it. */
  | { type: 'delta'; session: string; turn: string; text: string; reset?: true }
  /** `stalled` says that the turn's words cannot be saved for now, and `text` why. */
  | { type: 'activity'; session: string; turn: string; text: string; stalled?: true }
  /** A client must read again what it shows: a rewind took messages back, or, with no session, a secret was stored. */
  | { type: 'stale'; session: string }
  | { type: 'session'; session: string; record: Session }
  | { type: 'removed'; session: string };

export type SessionEvent = Saved | PassingEvent;

export function isFinal(state: TurnState): state is FinalTurnState {
  return state !== 'queued' && state !== 'running';
}

export function isChatEntry<Event extends EventBody>(
  event: Event,
): event is Event & (Message | Turn | Approval | Compaction) {
  switch (event.type) {
    case 'message':
      return true;
    case 'turn':
      return (event.state === 'failed' || event.state === 'stopped') && event.into === undefined;
    case 'approval':
      return event.state !== 'pending';
    case 'compaction':
      return event.state === 'done' || event.state === 'failed';
    default:
      return false;
  }
}
