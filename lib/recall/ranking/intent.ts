// A question often says what sort of passage answers it: "the user asked", "what error", "why", "which command".
import type { PassageKind } from '../../protocol/recall.js';
import { toolNames } from '../../transcripts/calls.js';
import { hasErrorLine } from './error-lines.js';

/** What produced a passage, as far as that bears on its worth. */
export type Source = Exclude<PassageKind, 'tool_call' | 'tool_output'> | 'command' | 'run' | 'edit' | 'read' | 'other';

export interface Intent {
  /** The words of a question that show it. */
  cue: RegExp;
  /** Words that only name the intent. The answer is unlikely to hold them, so they count for little as terms. */
  labels?: RegExp;
  favours: Partial<Record<Source, number>>;
  /** Whether a piece of text looks like such an answer. */
  looksRight?: (text: string) => boolean;
}

/** Files that were only read are long and full of the conversation's words, and they can be read again. */
const SOURCE_WEIGHTS: Record<Source, number> = {
  typed: 1.1,
  reply: 1,
  reasoning: 0.85,
  summary: 0.7,
  command: 0.95,
  run: 1,
  edit: 0.85,
  read: 0.6,
  other: 0.8,
};
const LOOKS_RIGHT_WEIGHT = 1.3;

const INTENTS: readonly Intent[] = [
  {
    cue: /\b(?:users?|instruct\w*|(?:i|they|he|she) (?:ask|say|said|tell|told|want)\w*|(?:was i|were we) (?:asked|told))\b/,
    labels: /^(?:users?|ask\w*|say|said|tell|told|want\w*|request\w*|instruct\w*|requirements?)$/,
    favours: { typed: 1.7 },
  },
  // Facts about a person are in what that person wrote.
  { cue: /\b(?:my|(?:did|do|have|am|was) i)\b/, favours: { typed: 1.25 } },
  {
    cue: /\byou (?:\w+ )?(?:said|say|told|tell|suggest|recommend|mention|gave|give|provide|list|wrote)/,
    favours: { reply: 1.3 },
  },
  {
    cue: /(?:errors?|exceptions?|\bfail\w*|\bpanic\w*|\bcrash\w*|\btraceback|\bbr(?:oke|eak)|\bwent wrong|\brefus\w+|\bcomplain\w*)\b/,
    labels: /^(?:errors?|fail\w*|wrong|went|messages?)$/,
    favours: { run: 1.25 },
    looksRight: hasErrorLine,
  },
  {
    cue: /\b(?:why|reasons?|rationale|decid\w+|decision)\b/,
    labels: /^(?:reasons?|rationale|decid\w+|decision)$/,
    favours: { reply: 1.35, reasoning: 1.35, typed: 1.1 },
  },
  {
    cue: /\b(?:command|invo[kc]\w+|(?:how|what) did (?:we|i|you) run)\b/,
    labels: /^(?:command|invo[kc]\w+|run|ran|used?)$/,
    favours: { command: 1.5 },
  },
  {
    cue: /\b(?:hash|sha|(?:which|what) commit)\b/,
    labels: /^(?:hash|sha)$/,
    favours: {},
    looksRight: (text) => /\b(?=[a-f]{0,6}\d)[\da-f]{7,40}\b/.test(text),
  },
  { cue: /\b(?:version|release)\b/, favours: {}, looksRight: (text) => /\d\.\d+\.\d/.test(text) },
  {
    cue: /\b(?:edit\w*|renam\w+|replac\w+|rewr[io]te|original(?:ly)?|before we|(?:we|i) (?:add|chang|correct|fix)\w*)\b/,
    favours: { edit: 1.3 },
  },
];

const READING_TOOL = /^(?:read|grep|glob|ls|notebookread|view|read_file|list_dir|toolsearch)$/;
const EDITING_TOOL = /edit|write$|patch/;
const READING_COMMAND = /^\S+ (?:cd \S+ && )?(?:cat|sed -n|nl|head|tail|rg|grep|ls|find|git (?:diff|show))\s/;

export function findIntents(folded: string): Intent[] {
  return INTENTS.filter(({ cue }) => cue.test(folded));
}

export function sourceOf(passage: {
  kind: PassageKind;
  text: string;
  tool?: string;
  call?: string;
  failed?: boolean;
}): Source {
  const { kind, text, tool = '', call = text.slice(0, 300), failed } = passage;
  if (kind !== 'tool_call' && kind !== 'tool_output') return kind;
  if (failed) return 'run';
  const names = toolNames(tool);
  const isShell = names.includes('shell');
  if (isShell ? READING_COMMAND.test(call) : READING_TOOL.test(names.at(-1)!)) return 'read';
  if (isShell) return kind === 'tool_call' ? 'command' : 'run';
  if (!EDITING_TOOL.test(names.at(-1)!)) return 'other';
  // What an editing tool prints only repeats the file.
  return kind === 'tool_call' ? 'edit' : 'read';
}

export function weighSource(source: Source, intents: Intent[]): number {
  return intents.reduce((weight, { favours }) => weight * (favours[source] ?? 1), SOURCE_WEIGHTS[source]);
}

export function weighLooks(text: string, intents: Intent[]): number {
  return intents.some(({ looksRight }) => looksRight?.(text)) ? LOOKS_RIGHT_WEIGHT : 1;
}
