// A question often says what sort of passage answers it: "the user asked", "what error", "why", "which command".
import type { PassageKind } from '../../protocol/recall.js';
import { kindOf } from '../../transcripts/effects.js';
import type { CallKind } from '../../transcripts/passage.js';
import { hasErrorLine } from './error-lines.js';

/** What produced a passage, as far as that bears on its worth. */
export type Source = Exclude<PassageKind, 'tool_call' | 'tool_output'> | 'command' | 'run' | 'edit' | 'read' | 'other';

/** A scrubbed passage, with what tells its source. */
export interface Origin {
  kind: PassageKind;
  text: string;
  tool?: string;
  call?: string;
  /** The kind of its tool. */
  callKind?: CallKind;
}

export interface Intent {
  /** The words of a question that show it. */
  cue: RegExp;
  /** Words that only name the intent. The answer is unlikely to hold them, so they count for little as terms. */
  labels?: RegExp;
  favours: Partial<Record<Source, number>>;
  /** It asks for the user's own words, so even a prompt that holds no term is worth ranking. */
  wantsPrompts?: boolean;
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
const LOOKS_RIGHT_WEIGHT = 1.6;

const INTENTS: readonly Intent[] = [
  {
    cue: /\b(?:users?|instruct\w*|(?:i|they) (?:asked|said|told)|did (?:i|they) (?:ask|say|tell|want)|(?:was i|were we) (?:asked|told))\b/,
    labels: /^(?:users?|ask\w*|say|said|tell|told|want\w*|request\w*|instruct\w*|requirements?)$/,
    favours: { typed: 2.2 },
    wantsPrompts: true,
  },
  // Facts about a person are in what that person wrote in the first person.
  {
    cue: /\b(?:my|(?:did|do|have|am|was) i)\b/,
    favours: { typed: 1.5 },
    looksRight: (text) => /\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b/.test(text),
  },
  {
    cue: /\byou (?:\w+ )?(?:said|say|told|suggest|recommend|mention|gave|provided|listed|wrote|remind)|\bremind me/,
    labels: /^(?:said|say|told|conversation|chat|discuss\w*|talk\w*|wonder\w*|back|last|time)$/,
    favours: { reply: 1.5 },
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

/** A tool's output that passes on the user's words: an answer to a question, or the reason for a refusal. */
const FROM_THE_USER = /^(?:the )?user\b[^]{0,400}?(?:answered|reason|said)/i;

export function findIntents(folded: string): Intent[] {
  return INTENTS.filter(({ cue }) => cue.test(folded));
}

export function sourceOf({ kind, text, tool = '', call = text, callKind = 'other' }: Origin): Source {
  if (kind !== 'tool_call' && kind !== 'tool_output') return kind;
  if (kind === 'tool_output' && FROM_THE_USER.test(text)) return 'typed';
  // The lines after the first hold the call's other arguments.
  const command = callKind === 'command' ? call.slice(tool.length, 300).split('\n', 1)[0] : undefined;
  switch (kindOf({ id: '', tool, kind: callKind, text: call, recall: false, command })) {
    case 'command':
      return kind === 'tool_call' ? 'command' : 'run';
    case 'read':
    case 'search':
      return 'read';
    case 'edit':
      // What an editing tool prints only repeats the file.
      return kind === 'tool_call' ? 'edit' : 'read';
    default:
      return 'other';
  }
}

export function weighSource(source: Source, intents: Intent[]): number {
  return intents.reduce((weight, { favours }) => weight * (favours[source] ?? 1), SOURCE_WEIGHTS[source]);
}

export function weighLooks(text: string, intents: Intent[]): number {
  return intents.some(({ looksRight }) => looksRight?.(text)) ? LOOKS_RIGHT_WEIGHT : 1;
}
