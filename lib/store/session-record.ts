import type { Session, Vendor } from '../protocol/sessions.js';

export interface ConversationRef {
  id: string;
  vendor: Vendor;
  home: string;
}

/** A record that the vendor was to save during a turn. */
export interface Receipt {
  id: string;
  /** The cursor, and the size of the transcript, before that turn. */
  cursor: number;
  bytes: number;
}

export interface SavedConversation extends ConversationRef {
  fingerprint: string;
  /** The `seq` of the last part of the dialogue that the vendor has seen. */
  cursor: number;
  /** What the transcript holds from after this time was said outside oct. */
  synced: string;
  /** How much of its transcript needs no second look. */
  read?: { path: string; bytes: number };
  /** Records that its transcript should hold, oldest first. */
  receipts?: Receipt[];
  /** The size of the context window, as the engine last reported it. Not every transcript records this. */
  window?: number;
  /** The cursor at the last compaction. */
  compactedAt?: number;
  /** The time of the last compaction that was read from its transcript. */
  compactionRead?: string;
}

/** How the engine was found when the session took it on, so that cron's bare environment can start it. */
export interface Installation {
  /** Where the config's `command` was found, if it was. */
  executable?: { command: string; file: string };
  path: string;
  /** `named` says that a variable chose the home: a vendor may treat that differently from its default. */
  home?: { vendor: Vendor; path: string; named: boolean };
  /** A hash of each login variable that the engine last ran with. */
  account?: Record<string, string>;
}

/** A summary that stands for the dialogue up to and including `through`. */
interface Checkpoint {
  summary: string;
  through: number;
}

export interface SessionRecord extends Omit<Session, 'state' | 'contextPercent' | 'conversation' | 'alwaysAllowed'> {
  /** The `seq` of the last clear: the generation's events are those after it. */
  since: number;
  /** By engine name, as are `conversations` and `contextPercent`. */
  installations: Record<string, Installation>;
  conversations: Record<string, SavedConversation>;
  contextPercent: Record<string, number>;
  /** Every vendor conversation that it has ever used, oldest first. A clear keeps these, for recall. */
  used: ConversationRef[];
  checkpoint?: Checkpoint;
  /** It was adopted, and stays on its conversation's model until the user chooses one. */
  keepsModel?: boolean;
  /** Its removal has begun, and the next daemon finishes that if this one cannot. */
  removing?: true;
  /** One of its transcripts has lost turns, which recall then looks for in the chat. */
  lostTurns?: true;
  /** The highest context warning given since the last compaction. */
  warnedAt?: number;
  /** Sessions that this one's key may search. */
  mayRecall?: string[];
}
