import type { Json } from '../protocol/json.js';
import type { PassageKind } from '../protocol/recall.js';
import { withoutHits } from './own-searches.js';

export interface Call {
  tool: string;
  /** The tool's name and the values of its arguments. */
  text: string;
  /** It is a search by recall itself, so neither it nor its output may be found. */
  recall: boolean;
  /** It searches beside other work, and only that work may be found. */
  alsoSearches?: boolean;
}

/** What a vendor's record says. */
export interface Saying {
  kind: PassageKind;
  text: string;
  /** The vendor's name for it, which a copy keeps. */
  key?: string;
  /** The call that it is, or that it answers. */
  call?: Call;
  failed?: boolean;
  /** From a helper agent: its final `answer`, as handed to the root, or an inner `step`. */
  helper?: 'answer' | 'step';
  /** Typed to the vendor's UI, and no message to the agent: `/model`, `!ls`, or a prompt that is still queued. */
  aside?: boolean;
}

export interface Passage extends Saying {
  key: string;
  /** Milliseconds since 1970. */
  time: number;
  /** The bytes of its line. */
  start: number;
  end: number;
  /** Its place among the passages of that line. */
  index: number;
  /** A byte of the earliest call that was needed to read the lines since the previous passage. */
  needs: number;
}

/**
 * The rest of the file, as seen from one record. A record's passages depend on the file alone, never on where reading
 * began. Later records may withdraw a passage, as a copy of themselves, but never add or change one: that is what
 * keeps an index true while the file grows.
 */
export interface Surroundings {
  call(id: string): Call | undefined;
  /** Nearest first. Lines without the `needle`, plain ASCII, may be left out. */
  earlier(needle?: string): Iterable<Json>;
  later(): Iterable<Json>;
  /** The text of one of this conversation's own side files. */
  sideFile(name: string): string | undefined;
}

const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-B])/g;
const INLINE_DATA = /;base64,[\w+/=]{64}[\w+/=]*/g;

/** Text as a person would see it: no colour codes and no inlined files. */
export function displayed(text: string): string {
  const plain = text.includes('\x1b') ? text.replace(ESCAPE_SEQUENCE, '') : text;
  return plain.includes(';base64,') ? plain.replace(INLINE_DATA, ';…') : plain;
}

export function outputOf(call: Call | undefined, text: string, failed: boolean): Saying {
  return { kind: 'tool_output', text: call?.alsoSearches ? withoutHits(displayed(text)) : text, call, failed };
}
