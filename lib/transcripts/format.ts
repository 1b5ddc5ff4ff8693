import type { Json } from '../protocol/json.js';
import type { TranscriptFile } from './file.js';
import type { Call, Saying, Surroundings } from './passage.js';

/** What a transcript's first records say of it. */
export interface Head {
  cwd: string;
  /** The time of records that carry none. */
  started: number;
  /** Set for a helper agent's transcript: the conversation that it worked for, or '' if it does not say. */
  helperOf?: string;
  /** It goes on from the first bytes of another rollout, and copies nothing. */
  base?: { rollout: string; end: number };
  /** It begins with a copy of some of another conversation. */
  forkOf?: string;
  /** Where the copy ends, if it says. */
  firstOwnOrdinal?: number;
}

export interface ContextSize {
  tokens: number;
  window?: number;
}

/** What a transcript tells of a compaction. */
export interface Compacted {
  /** The vendor's name for it, which a copy keeps. */
  key?: string;
  trigger: 'manual' | 'auto';
  tokensBefore?: number;
  tokensAfter?: number;
  summary?: string;
}

/** A record at which the conversation can branch: a message in the user's name, or a rollback. */
export interface Turn {
  /** A person typed it to the agent. */
  typed: boolean;
  /** Where records are linked: its id, and that of the record that it goes on from. */
  id?: string;
  parent?: string;
  /** The ids of the records that ended the turn written before it. A later turn may go on from any of them. */
  previous?: string[];
  /** Where they are not: how many typed turns it takes back. */
  undoes?: number;
}

/** How to read one vendor's records. */
export interface Format {
  /** Whether only this vendor writes such a record. */
  recognises(record: Json): boolean;
  /** Undefined unless this record says where the conversation ran. */
  head(record: Json): Head | undefined;
  /** Some text that every line with a call holds. */
  callMarker: string;
  calls(record: Json): (readonly [id: string, call: Call])[];
  sayings(record: Json, around: Surroundings): Saying[];
  /** Some text that every line with a compaction holds. */
  compactionMarker: string;
  isCompaction(record: Json): boolean;
  /** Of a record that is one, given its neighbours, nearest first. Undefined if an earlier record stands for it. */
  compaction(record: Json, earlier: Iterable<Json>, later: Iterable<Json>): Compacted | undefined;
  /** Some text that every line with a title holds. */
  titleMarker: string;
  title(record: Json): { text: string; chosen: boolean } | undefined;
  /** The name that the user gave a conversation, if the vendor keeps it outside the transcript. */
  storedName?: (home: string, id: string) => string | undefined;
  contextSize(record: Json): ContextSize | undefined;
  model(record: Json): string | undefined;
  /** Every line with a turn holds one of these. */
  turnMarkers: string[];
  turn(record: Json, earlier: Iterable<Json>): Turn | undefined;
  /** The folder that a conversation has moved to since it began in `first`, if the vendor can move one. */
  movedTo?: (file: TranscriptFile, first: string) => string | undefined;
}

/** In the year 2106. A later time is a fault, and would fit neither a hit's id nor the index. */
const END_OF_TIME = (2 ** 32 - 1) * 1000;

export function timeOf(record: Json): number | undefined {
  const time = typeof record.timestamp === 'string' ? Date.parse(record.timestamp) : NaN;
  return time >= 0 && time < END_OF_TIME ? time : undefined;
}
