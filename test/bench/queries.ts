import type { Vendor } from '../../lib/protocol/sessions.js';
import { PassageReader } from '../../lib/transcripts/passage-reader.js';
import { withFile } from '../../lib/transcripts/file.js';
import type { Prose } from './prose.js';

const SAMPLE_SIZE = 4000;

export interface DrawnQuery {
  sort: string;
  q: string;
  /** The same, as ripgrep's patterns. */
  patterns: string[];
}

/** The bytes of a transcript's searchable text, and an even sample of its passages. */
export function survey(prose: Prose, file: string, vendor: Vendor) {
  const sample: string[] = [];
  let [textBytes, count] = [0, 0];
  withFile(file, (opened) => {
    for (const passages of new PassageReader(opened, vendor, 0, opened.size).batches()) {
      for (const { text } of passages) {
        textBytes += Buffer.byteLength(text);
        const slot = count++ < SAMPLE_SIZE ? sample.length : prose.below(count);
        if (slot < SAMPLE_SIZE) sample[slot] = text;
      }
    }
  });
  return { textBytes, sample };
}

/** So many queries of each sort, from what the passages say. */
export function drawQueries(prose: Prose, sample: string[], each: number): DrawnQuery[] {
  const all = (pattern: RegExp) => sample.flatMap((text) => text.match(pattern) ?? []);
  const counts = new Map<string, number>();
  const words = all(/\b[A-Za-z]\w{2,39}\b/g);
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const distinct = [...counts.keys()];
  const letters = (length: number) => Array.from({ length }, () => prose.pick('abcdefghijklmnopqrstuvwxyz')).join('');
  const wordy = wordsOfEach(sample);
  const oneOf = (items: string[]) => () => (items.length > 0 ? [prose.pick(items)] : []);
  const sorts: Record<string, () => string[]> = {
    'rare identifier': oneOf(distinct.filter((word) => word.length >= 8 && counts.get(word) === 1)),
    'common word': oneOf(words.filter((word) => counts.get(word)! > words.length / 1000)),
    'absent word': () => [prose.pick(distinct) + letters(3)],
    phrase: oneOf(all(/\b[a-z]{2,} [a-z]{2,} [a-z]{2,}\b/g)),
    'several terms': () => Array.from({ length: 3 }, prose.pick.bind(prose, prose.pick(wordy))) as string[],
    'three letters': () =>
      prose.random() < 0.5 ? [letters(3)] : oneOf(distinct.filter(({ length }) => length === 3))(),
    'CJK word': () => [oneOf(all(/\p{Script=Han}{2}/gu))()[0] ?? '错误'],
  };
  return Object.entries(sorts).flatMap(([sort, draw]) =>
    Array.from({ length: each }, draw)
      .filter((patterns) => patterns.length > 0)
      .map((patterns) => ({
        sort,
        patterns,
        q: patterns.map((term) => (term.includes(' ') ? `"${term}"` : term)).join(' '),
      })),
  );
}

/** Questions and patterns, each made of words from one passage. Their `patterns` are those words. */
export function drawLooseQueries(prose: Prose, sample: string[], each: number): DrawnQuery[] {
  const wordy = wordsOfEach(sample);
  const sorts: Record<string, ((words: string[]) => string)[]> = {
    ranked: [([a, b, c, d]) => `What did the ${a} ${b} say when we tried ${c} with ${d}?`, (words) => words.join(' ')],
    pattern: [(words) => words.slice(0, 3).join('|'), ([a, b, c]) => `${a}.*${b}|${c}\\s*[=:(]`],
  };
  return Object.entries(sorts).flatMap(([sort, forms]) =>
    Array.from({ length: each }, (_, number) => {
      const words = prose.pick(wordy);
      const drawn = Array.from({ length: 4 }, () => prose.pick(words));
      const q = forms[number % forms.length]!(drawn);
      return { sort, q, patterns: drawn.filter((word) => q.includes(word)) };
    }),
  );
}

function wordsOfEach(sample: string[]) {
  return sample.map((text) => [...new Set(text.match(/\b[A-Za-z]\w{3,39}\b/g))]).filter(({ length }) => length > 8);
}
