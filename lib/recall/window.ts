// Which part of a long passage to show.
import type { Span } from '../protocol/spans.js';
import { CUT, findTerm, type Term } from '../protocol/terms.js';
import type { Scrubbed } from './match.js';

/** How far an edge may move to fall between lines or words. */
const SNAP_CHARACTERS = 100;
const BRIEF_LINE_CHARACTERS = 240;

/** At most `size` characters round as many terms as fit. Only in the smallest windows do the marks come on top. */
export function windowOf({ text, folded }: Scrubbed, terms: Term[], size: number): string {
  if (text.length <= size) return text;
  const marks = 2 * CUT.length;
  const longest = Math.max(0, ...terms.map(({ spellings }) => spellings[0]!.length));
  const room = size - marks >= Math.max(longest, marks) ? size - marks : size;
  return cutAround(text, densest(folded, terms, room), room, { start: 0, end: text.length });
}

/** The lines that hold a term, or the first line if there are no terms. */
export function matchingLines({ text, folded }: Scrubbed, terms: Term[], size: number): string {
  const room = Math.min(size, BRIEF_LINE_CHARACTERS);
  const next = occurrences(folded, terms);
  const lines: string[] = [];
  const first = Math.max(0, text.search(/\S/));
  let [match, length] = [earliest(next) ?? ({ start: first, end: first } as Span | undefined), 0];
  while (match) {
    const start = match.start === 0 ? 0 : text.lastIndexOf('\n', match.start - 1) + 1;
    const end = (text.indexOf('\n', match.end) + 1 || text.length + 1) - 1;
    const line = cutAround(text, match, room, { start, end });
    length += line.length + 1;
    if (lines.length > 0 && length + CUT.length > size) return [...lines, CUT].join('\n');
    lines.push(line);
    advance(next, folded, end);
    match = earliest(next);
  }
  return lines.join('\n');
}

/** Each term's next occurrence, for as long as it has one. */
type Occurrences = Map<Term, Span>;

function occurrences(folded: string, terms: Term[]): Occurrences {
  const next: Occurrences = new Map(terms.map((term) => [term, { start: -1, end: -1 }]));
  advance(next, folded, 0);
  return next;
}

function advance(next: Occurrences, folded: string, from: number): void {
  for (const [term, { start }] of next) {
    if (start >= from) continue;
    const span = findTerm(term, folded, from);
    if (span) next.set(term, span);
    else next.delete(term);
  }
}

function earliest(next: Occurrences): Span | undefined {
  let first: Span | undefined;
  for (const span of next.values()) if (!first || span.start < first.start) first = span;
  return first;
}

/** The first stretch of at most `size` characters that holds the most terms. */
function densest(folded: string, terms: Term[], size: number): Span {
  const next = occurrences(folded, terms);
  let [best, most] = [earliest(next) ?? { start: 0, end: 0 }, 1];
  while (next.size > most) {
    const spans = [...next.values()].sort((a, b) => a.end - b.end);
    const { start } = earliest(next)!;
    const inside = spans.filter(({ end }) => end - start <= size);
    if (inside.length > most) [best, most] = [{ start, end: inside.at(-1)!.end }, inside.length];
    // A better stretch must reach at least to the term that comes after the first `most`.
    advance(next, folded, Math.max(start + 1, (spans[most]?.end ?? 0) - size));
  }
  return best;
}

/** What follows a match mostly says more than what leads to it, and gets more of the room. */
function cutAround(text: string, focus: Span, size: number, bounds: Span): string {
  const spare = Math.max(0, size - (focus.end - focus.start));
  let start = Math.max(bounds.start, Math.min(focus.start - Math.floor(spare / 3), bounds.end - size));
  let end = Math.min(bounds.end, start + size);
  const snap = Math.min(SNAP_CHARACTERS, Math.floor(size / 10));
  if (start > bounds.start) start += text.slice(start, Math.min(focus.start, start + snap)).indexOf('\n') + 1;
  const newline = text.slice(Math.max(focus.end, end - snap), end).lastIndexOf('\n');
  if (end < bounds.end && newline >= 0) end = Math.max(focus.end, end - snap) + newline;
  if (splitsPair(text, start)) start++;
  if (splitsPair(text, end)) end--;
  return `${start > bounds.start ? CUT : ''}${text.slice(start, end)}${end < bounds.end ? CUT : ''}`;
}

export function splitsPair(text: string, at: number): boolean {
  return at > 0 && text.codePointAt(at - 1)! > 0xffff;
}
