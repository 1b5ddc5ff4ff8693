import { OctError } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import type { SearchRequest } from '../../protocol/recall.js';
import type { RecallOptions } from './options.js';

export type TypedQuery = Pick<SearchRequest, 'q' | 'ask' | 'regex'>;

/** What to look for. A lone `-` in place of the words, the question or the pattern reads it from stdin. */
export async function readQuery(
  { query = [], ask, regex, digest }: RecallOptions,
  rest: string[],
): Promise<TypedQuery> {
  const words = [...query, ...rest];
  // A question needs no quotes: the words after it are part of it.
  const hasWords = ask === undefined ? words.length > 0 : query.length > 0;
  if ([hasWords, ask !== undefined, regex !== undefined, digest].filter(Boolean).length > 1) {
    throw new OctError(
      'invalid',
      'Give only one of words, --ask, -E and --digest. Put a pattern with spaces in quotes.',
    );
  }
  if (ask !== undefined) return { ask: await orStdin([ask, ...rest].join(' ')) };
  if (regex !== undefined) return { regex: await orStdin(regex) };
  return digest ? {} : { q: await orStdin(joinWords(words)) };
}

/** Among several arguments, one with a space in it was quoted as a phrase, and the shell took the quotes. */
function joinWords(words: string[]): string {
  return words.map((word) => (words.length > 1 && /^[^"“”]*\s[^"“”]*$/.test(word) ? `"${word}"` : word)).join(' ');
}

async function orStdin(text: string): Promise<string> {
  if (text !== '-') return text;
  return (await (await import('../shell/input.js')).readStdinText(LIMITS.messageBytes, 'A query')).trim();
}
