// Finds the passages that are worth ranking for a question.
import TinyQueue from 'tinyqueue';
import type { Query } from '../../protocol/query.js';
import { mapLeaves } from '../formula.js';
import { BLOCK_TEXT_BYTES } from '../index/blocks.js';
import { kindBit } from '../index/filter.js';
import { literalOf } from '../index/grams.js';
import { anyWord, literalsOf } from '../matchers/words.js';
import type { Question } from '../ranking/question.js';
import { rarity, type Statistics } from '../ranking/rank.js';
import { type Match, Selection } from '../selection.js';
import type { Corpus } from '../sources/corpus.js';
import type { ReadableBlock, Source } from '../sources/source.js';
import type { Steps } from '../steps.js';

/** How much text is ranked in a large corpus. An agent asks of one session often; a person asks of many seldom. */
const READ_BYTES = { oneSession: 160 * 1024, many: 4 * 1024 * 1024 };
/** No block counts for more of that, so that a few very long ones cannot shut out the rest. */
const MOST_BYTES_PER_BLOCK = 8 * 1024;
/** A long block holds many words by chance. */
const LENGTH_EFFECT = 0.35;
/** What was said outranks what was read, so its blocks should be among the candidates. */
const SPEECH = kindBit('typed') | kindBit('reply');
const SPEECH_WEIGHT = 1.15;
/** When conversations are ranked, each further block of one counts for this much of the one before. */
const REPEAT_WEIGHT = 0.9;

interface RatedBlock {
  source: Source;
  block: ReadableBlock;
  terms: number[];
  score: number;
}

/**
 * In a small corpus, `take` gets every passage that holds a term. In a large one, it gets those of the blocks whose
 * filters show the most and the rarest terms, and the statistics count blocks.
 */
export function* findCandidates(
  corpus: Corpus,
  query: Query,
  question: Question,
  take: (match: Match) => void,
  perConversation = false,
): Steps<Statistics> {
  const { sources, scrubber, isSmall } = corpus;
  const selection = new Selection(query, anyWord(question.terms), scrubber);
  const { rated, total, holding } = yield* rateBlocks(sources, selection, question);
  if (perConversation) spreadOverConversations(rated);
  const queue = new TinyQueue(rated, bestFirst);
  const isOneSession = sources.every(({ session }) => session === sources[0]!.session);
  let room = isSmall ? Infinity : READ_BYTES[isOneSession ? 'oneSession' : 'many'];
  for (let next; room > 0 && (next = queue.pop());) {
    const matches = selection.read(next.source, next.block).filter((match) => selection.isNew(match));
    for (const match of matches) take(match);
    if (matches.length > 0) room -= Math.min(next.block.textBytes, MOST_BYTES_PER_BLOCK);
    yield;
  }
  if (!isSmall) return { passages: total, holding };
  return { passages: sources.reduce((sum, { passageCount }) => sum + passageCount, 0) };
}

function* rateBlocks(
  sources: Source[],
  selection: Selection,
  question: Question,
): Steps<{ rated: RatedBlock[]; total: number; holding: number[] }> {
  const literals = question.terms.map((term) => mapLeaves(literalsOf(term), literalOf));
  const rated: RatedBlock[] = [];
  const holding = literals.map(() => 0);
  let total = 0;
  for (const source of sources) {
    for (const section of source.sections(selection.filter)) {
      const found = section.blocksByTerms(literals);
      total += found.count;
      for (const [block, terms] of found.holding) {
        rated.push({ source, block, terms, score: 0 });
        for (const term of terms) holding[term]!++;
      }
      yield;
    }
  }
  const weights = question.terms.map(({ weight }, term) => weight * rarity(holding[term]!, total));
  for (const entry of rated) {
    const { textBytes, traits, newest } = entry.block;
    const length = Math.max(1, textBytes / BLOCK_TEXT_BYTES) ** LENGTH_EFFECT;
    const weight = (traits & SPEECH ? SPEECH_WEIGHT : 1) * (1 + (question.date?.fit(newest) ?? 0) / 2);
    entry.score = (weight * entry.terms.reduce((sum, term) => sum + weights[term]!, 0)) / length;
  }
  return { rated, total, holding };
}

function spreadOverConversations(rated: RatedBlock[]): void {
  const taken = new Map<string, number>();
  for (const entry of rated.sort(bestFirst)) {
    const count = taken.get(entry.source.session) ?? 0;
    entry.score *= REPEAT_WEIGHT ** count;
    taken.set(entry.source.session, count + 1);
  }
}

function bestFirst(a: RatedBlock, b: RatedBlock): number {
  return (
    b.score - a.score ||
    b.block.newest - a.block.newest ||
    b.source.rank - a.source.rank ||
    b.block.start - a.block.start
  );
}
