import type { Json } from '../protocol/json.js';
import type { PassageKind } from '../protocol/recall.js';
import { reportsFailure } from './failures.js';
import { withoutHits } from './own-searches.js';

export type CallKind = 'command' | 'read' | 'edit' | 'search' | 'web' | 'helper' | 'plan' | 'other';

/** A change to a file: a text and what replaced it, or the `hunks` of a diff. A call may show neither. */
export interface Edit {
  path: string;
  before?: string;
  after?: string;
  hunks?: string;
}

export interface PlanStep {
  text: string;
  /** `pending`, `in_progress` or `completed`. */
  status: string;
}

/** A change to one step of a to-do list. What is empty stays as it was, and the status `deleted` removes the step. */
export interface TaskChange extends PlanStep {
  id: string;
}

/** A tool call. Ask effects.ts which files it read or changed, since a shell command does that too. */
export interface Call {
  /** The vendor's id for it. Empty for what the agent was shown without asking. */
  id: string;
  tool: string;
  kind: CallKind;
  /** The tool's name and the values of its arguments. */
  text: string;
  /** It is a search by recall itself, so neither it nor its output may be found. */
  recall: boolean;
  /** It searches beside other work, and only that work may be found. */
  alsoSearches?: boolean;
  /** The shell command that it starts, without the shell that runs it. */
  command?: string;
  /** The call runs a script that makes tool calls of its own, whose outputs are recorded separately. */
  isScript?: boolean;
  /** Where its relative paths start, if the record says. */
  folder?: string;
  reads?: string[];
  edits?: Edit[];
  /** Edits in the `apply_patch` format. */
  patch?: string;
  /** A plan in prose, or a whole to-do list. */
  plan?: string | PlanStep[];
  /** What it asks for. A new task has no id until the output gives it one. */
  task?: TaskChange;
}

/** What a vendor's record says. */
export interface ParsedPassage {
  kind: PassageKind;
  text: string;
  /** The vendor's name for it, which a copy keeps. */
  key?: string;
  /** The call that it is, or that it answers. */
  call?: Call;
  /** The vendor marked it as failed, or it is the output of a run and says so. */
  failed?: boolean;
  exitCode?: number;
  /** The output does not tell how the call ended: it is still running, or it was denied, interrupted or cancelled. */
  unfinished?: boolean;
  /** It never ran, because a call made together with it failed. */
  cancelled?: boolean;
  /** The user or a permission rule refused it. */
  denied?: boolean;
  /** The change to the to-do list that this output confirms. */
  task?: TaskChange;
  /** From a helper agent: its final `answer`, as handed to the root, or an inner `step`. */
  helper?: 'answer' | 'step';
  /** Typed to the vendor's UI, and no message to the agent: `/model`, `!ls`, or a prompt that is still queued. */
  aside?: boolean;
}

export interface Passage extends ParsedPassage {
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
  /** A rewind took it back. Only a reader of the whole file can tell: see branches.ts. */
  abandoned?: boolean;
}

/**
 * The rest of the file, as seen from one record. A record's passages depend on the file alone, never on where reading
 * began. Later records may withdraw a passage, as a copy of themselves, but never add or change one: that is what
 * keeps an index true while the file grows.
 */
export interface RecordContext {
  call(id: string): Call | undefined;
  /** Nearest first. Lines without the `marker`, plain ASCII, may be left out. */
  earlier(marker?: string): Iterable<Json>;
  /** Nearest first, and only a few hundred. */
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

export function outputOf(call: Call | undefined, output: string, failed: boolean): ParsedPassage {
  const text = call?.alsoSearches ? withoutHits(displayed(output)) : displayed(output);
  const isRun = call?.kind === 'command' && !call.isScript;
  return { kind: 'tool_output', text, call, failed: failed || (isRun && reportsFailure(call.command, text)) };
}
