import { findTerm, fold, matchable, REDACTED, type Term } from '../protocol/terms.js';
import { redact, type Scrubber } from '../secrets/scrubber.js';
import { toolNames } from '../transcripts/calls.js';
import type { Passage } from '../transcripts/passage.js';
import type { Query } from '../protocol/query.js';

const CALL_START_CHARACTERS = 300;

/** A passage as it may be shown. */
export interface Scrubbed {
  text: string;
  /** The same text, ready for `findTerm`. */
  folded: string;
  /** The start of the call that an output answers. */
  call?: string;
  tool?: string;
}

/** The part of its call in which an output's other terms may lie. */
export function callStart({ kind, call }: Passage): string {
  return kind === 'tool_output' && call ? call.text.slice(0, CALL_START_CHARACTERS) : '';
}

/** Of the passages that have matched. Their text is mostly the same once scrubbed, and later searches may meet them. */
const foldedTexts = new WeakMap<Passage, string>();
const scrubbings = new WeakMap<Passage, Scrubbed & { scrubber: Scrubber }>();

/** Whether it would match if it held no secrets. Scrubbing costs more, and can only take matches away. */
export function mayMatch(passage: Passage, { terms, kinds, tool, failed, since, until }: Query): boolean {
  if (passage.time < since || passage.time > until) return false;
  if ((kinds && !kinds.includes(passage.kind)) || (failed && !passage.failed)) return false;
  if (tool && !(passage.call && toolNames(passage.call.tool).includes(tool))) return false;
  if (terms.length === 0) return true;
  const folded = foldedTexts.get(passage) ?? fold(passage.text);
  if (!holdsTerms(terms, folded, () => fold(callStart(passage)))) return false;
  foldedTexts.set(passage, folded);
  return true;
}

export function matches({ folded, call = '' }: Scrubbed, terms: Term[]): boolean {
  return terms.length === 0 || holdsTerms(terms, folded, () => matchable(call));
}

export function scrubPassage(passage: Passage, scrubber: Scrubber): Scrubbed {
  const known = scrubbings.get(passage);
  if (known?.scrubber === scrubber) return known;
  const text = scrubber.scrub(passage.text);
  const folded = (!text.includes(REDACTED) && foldedTexts.get(passage)) || matchable(text);
  const tool = passage.call && scrubber.scrub(passage.call.tool);
  const scrubbed = { text, folded, call: scrubbedCallStart(passage, scrubber), tool, scrubber };
  scrubbings.set(passage, scrubbed);
  return scrubbed;
}

function holdsTerms(terms: Term[], text: string, call: () => string): boolean {
  const missing = terms.filter((term) => !findTerm(term, text));
  return missing.length < terms.length && missing.every((term) => findTerm(term, call()));
}

/** Secrets are found in the whole call, so that the cut cannot leave half of one. */
function scrubbedCallStart(passage: Passage, scrubber: Scrubber): string | undefined {
  const start = callStart(passage);
  if (!start) return undefined;
  const whole = passage.call!.text;
  const secrets = scrubber.find(whole).filter((span) => span.start < start.length);
  const shown = redact(start, secrets);
  return whole.length > start.length ? `${shown.replace(/[\ud800-\udbff]$/, '')}…` : shown;
}
