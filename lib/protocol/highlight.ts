// Finds what to highlight in a hit, for each kind of query.
import type { SearchRequest } from './recall.js';
import { mergeSpans, type Span } from './spans.js';
import { CUT, findMatches, fold, REDACTED } from './terms.js';

/** The spans are sorted, and never overlap. */
export type MatchFinder = (text: string) => Span[];

/** A word, or one part of a name in camel case. */
const WORD = /\p{Lu}?\p{Ll}[\p{Ll}\p{M}\p{N}]*|\p{Lu}[\p{Lu}\p{M}\p{N}]*(?!\p{Ll})|[\p{L}\p{M}\p{N}]+/gu;

/** The libraries for patterns and stems are loaded only for a query that needs them. */
export async function matchFinder({ q = '', ask, regex }: SearchRequest): Promise<MatchFinder> {
  if (regex) return patternFinder(regex);
  if (ask) return wordFinder(ask);
  return (text) => findMatches(text, q);
}

async function patternFinder(regex: string): Promise<MatchFinder> {
  const { RE2JS } = await import('re2js');
  const pattern = RE2JS.compile(regex, RE2JS.CASE_INSENSITIVE | RE2JS.MULTILINE);
  return (text) =>
    findInPieces(text, (piece) => {
      const spans: Span[] = [];
      for (const matcher = pattern.matcher(piece); matcher.find();) {
        if (matcher.end() > matcher.start()) spans.push({ start: matcher.start(), end: matcher.end() });
      }
      return spans;
    });
}

/** Matches any form of the question's words, except the stop words that ranking also ignores. */
async function wordFinder(question: string): Promise<MatchFinder> {
  const { isStopWord, stemsOf } = await import('./english.js');
  const words = (question.match(WORD) ?? []).map(fold).filter((word) => word.length > 1 && !isStopWord(word));
  const stems = new Set(words.flatMap((word) => stemsOf(word)));
  // Words in scripts that have no spaces, such as Chinese, are matched as substrings.
  const unspaced = words.filter((word) => /\p{Lo}/u.test(word)).join(' ');
  return (text) =>
    findInPieces(text, (piece) => [
      ...findMatches(piece, unspaced),
      ...[...piece.matchAll(WORD)]
        .filter(([word]) => stemsOf(fold(word)).some((stem) => stems.has(stem)))
        .map(({ 0: word, index }) => ({ start: index, end: index + word.length })),
    ]);
}

/** Searches each line separately, and skips the markers that oct inserts for shortened text and masked secrets. */
function findInPieces(text: string, find: MatchFinder): Span[] {
  const spans: Span[] = [];
  const lines = [CUT, REDACTED].reduce((rest, mark) => rest.replaceAll(mark, '\n'.repeat(mark.length)), text);
  for (const { 0: piece, index } of lines.matchAll(/[^\n]+/g)) {
    for (const { start, end } of find(piece)) spans.push({ start: index + start, end: index + end });
  }
  return mergeSpans(spans);
}
