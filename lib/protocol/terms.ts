// What a query means. The search and every client that highlights share this.
import { mergeSpans, type Span } from './spans.js';

export const REDACTED = '[REDACTED]';
export const CUT = '…[cut]';

export interface Term {
  /** As it was written in the query. */
  typed?: string;
  /** Folded, with one space for each run of white space. An accent may be part of its letter or follow it. */
  spellings: string[];
  /** Finds it in folded text. Most terms can be only one string, which needs no compiling. */
  pattern: string | RegExp;
}

const QUOTES = /["“”„]/;
/** Letters that lower-casing would lengthen, or leave apart from their other form. */
const IRREGULAR = /[İıſµΣςϐϑϕϖϰϱϵẛ]/g;

/** Text with case taken away. Every character stays where it was. */
export function fold(text: string): string {
  return text.replace(IRREGULAR, (letter) => (letter === 'İ' ? 'i' : letter.toUpperCase().toLowerCase())).toLowerCase();
}

/** Folded text in which no term can match a marker, or across one. */
export function matchable(scrubbed: string): string {
  return fold(withoutRedactions(scrubbed));
}

/** Every character stays where it was. */
export function withoutRedactions(scrubbed: string): string {
  return scrubbed.replaceAll(REDACTED, '\0'.repeat(REDACTED.length));
}

/** Words, and phrases in double quotes. A quote that is left open runs to the end. */
export function parseTerms(query: string): Term[] {
  const pieces = query
    .toWellFormed()
    .split(QUOTES)
    .flatMap((piece, index) => {
      const words = piece.split(/[\s\0]+/).filter(Boolean);
      return index % 2 === 0 ? words : [words.join(' ')];
    });
  return pieces.filter(Boolean).map(termOf);
}

export function findTerm({ pattern }: Term, folded: string, from = 0): Span | undefined {
  if (typeof pattern === 'string') {
    const start = folded.indexOf(pattern, from);
    return start < 0 ? undefined : { start, end: start + pattern.length };
  }
  pattern.lastIndex = from;
  const found = pattern.exec(folded);
  return found ? { start: found.index, end: pattern.lastIndex } : undefined;
}

/** Where to highlight a hit's `text` or `call`: sorted, and never overlapping. */
export function findMatches(text: string, query: string): Span[] {
  const folded = matchable(text.replaceAll(CUT, '\0'.repeat(CUT.length)));
  const found: Span[] = [];
  for (const term of parseTerms(query)) {
    for (let span = findTerm(term, folded); span; span = findTerm(term, folded, span.end)) found.push(span);
  }
  return mergeSpans(found);
}

export function termOf(typed: string): Term {
  const forms = /[^\0-\x7f]/.test(typed) ? [typed, typed.normalize('NFC'), typed.normalize('NFD')] : [typed];
  const spellings = [...new Set(forms.map(fold))];
  if (spellings.length === 1 && !typed.includes(' ')) return { typed, spellings, pattern: spellings[0]! };
  const sources = spellings.map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' ', '\\s+'));
  return { typed, spellings, pattern: new RegExp(sources.join('|'), 'g') };
}
