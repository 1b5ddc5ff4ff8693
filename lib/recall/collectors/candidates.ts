// Chooses the blocks whose passages are ranked. A large corpus is narrowed in two steps: the Bloom filters choose the
// blocks to skim, and skimming chooses the blocks to parse.
import TinyQueue from 'tinyqueue';
import { mapLeaves } from '../formula.js';
import { type Block, BLOCK_TEXT_BYTES } from '../index/blocks.js';
import { type IndexFilter, kindBit } from '../index/filter.js';
import { literalOf } from '../index/grams.js';
import { literalsOf } from '../matchers/words.js';
import { weighTime } from '../ranking/dates.js';
import type { Question } from '../ranking/question.js';
import { rarity, type Statistics } from '../ranking/rank.js';
import type { Corpus } from '../sources/corpus.js';
import type { Section, Source } from '../sources/source.js';
import type { Steps } from '../../transcripts/pace.js';
import { hasTerm, type SkimmedPassage, Skimmer, weighTerms } from './skim.js';

const SKIMMED_BYTES = 4 * 1024 * 1024;
/** No block counts for more of a budget than this, so that a few very long ones cannot shut out the rest. */
const MOST_BYTES_PER_BLOCK = 32 * 1024;
/** A long block holds many words by chance. */
const LENGTH_EFFECT = 0.35;
/** Prompts and replies outrank files that were read, so their blocks should be among those that are skimmed. */
const SPEECH = kindBit('typed') | kindBit('reply');
const SPEECH_WEIGHT = 1.3;
/** When conversations are ranked, each further block of one counts for this much of the one before. */
const REPEAT_WEIGHT = 0.9;

interface RatedBlock {
  source: Source;
  section: Section;
  block: Block;
  /** A bit for each of the question's terms that the block may hold. */
  terms: number;
  score: number;
}

/** The blocks that pass `filter`, best first. Those that were not skimmed come after those that were. */
export function* rateBlocks(
  corpus: Corpus,
  filter: IndexFilter,
  question: Question,
  perConversation = false,
): Steps<{ blocks: Iterable<RatedBlock>; statistics: Statistics }> {
  const passages = corpus.sources.reduce((sum, { passageCount }) => sum + passageCount, 0);
  const weightsFor = (holding: number[]): number[] =>
    question.terms.map(({ weight }, term) => weight * rarity(holding[term]!, passages));
  const blocks = yield* listBlocks(corpus.sources, filter, question);
  const mayHold = countHolders(blocks, question);
  const roughWeights = weightsFor(mayHold);
  for (const entry of blocks) entry.score = roughScore(entry, roughWeights);
  const rest = inOrderOfScore(blocks, question, perConversation);
  if (corpus.isSmall) return { blocks: drain(rest), statistics: { passages } };

  const skimmer = new Skimmer(question);
  const skimmed: RatedBlock[] = [];
  const found: SkimmedPassage[][] = [];
  for (let room = SKIMMED_BYTES; room > 0 && rest.peek()?.terms;) {
    const entry = rest.pop()!;
    room -= costOf(entry.block);
    skimmed.push(entry);
    found.push(skimmer.skim(entry.section.text(entry.block), entry.terms));
    yield;
  }
  const holders = countHolders(found.flat(), question);
  // The blocks that were not skimmed are taken to hold a term as often as the others whose filters show it.
  const holding = countHolders(skimmed, question).map(
    (sample, term) => (holders[term]! * mayHold[term]!) / Math.max(1, sample),
  );
  const weights = weightsFor(holding);
  skimmed.forEach((entry, at) => (entry.score = skimmer.score(found[at]!, weights)));
  return { blocks: drain(inOrderOfScore(skimmed, question, perConversation), rest), statistics: { passages, holding } };
}

/** What a block takes of a budget of text. */
export function costOf({ textStart, textEnd }: Block): number {
  return Math.min(textEnd - textStart, MOST_BYTES_PER_BLOCK);
}

function* listBlocks(sources: Source[], filter: IndexFilter, question: Question): Steps<RatedBlock[]> {
  const literals = question.terms.map((term) => mapLeaves(literalsOf(term), literalOf));
  const blocks: RatedBlock[] = [];
  for (const source of sources) {
    for (const section of source.sections(filter)) {
      for (const { block, terms } of section.blocks(literals)) blocks.push({ source, section, block, terms, score: 0 });
      yield;
    }
  }
  return blocks;
}

/** For each term, how many of these blocks or passages have it. */
function countHolders(holders: { terms: number }[], question: Question): number[] {
  const counts = question.terms.map(() => 0);
  for (const { terms } of holders) {
    for (let term = 0; terms >> term !== 0; term++) if (hasTerm(terms, term)) counts[term]!++;
  }
  return counts;
}

function roughScore({ terms, block: { textStart, textEnd, traits } }: RatedBlock, weights: number[]): number {
  const length = Math.max(1, (textEnd - textStart) / BLOCK_TEXT_BYTES) ** LENGTH_EFFECT;
  return ((traits & SPEECH ? SPEECH_WEIGHT : 1) * weighTerms(terms, weights)) / length;
}

/** Only the best few of many blocks are ever taken, so a queue is faster than sorting them all. */
function inOrderOfScore(blocks: RatedBlock[], { date }: Question, perConversation: boolean): TinyQueue<RatedBlock> {
  for (const entry of blocks) entry.score *= weighTime(date, entry.block.newest);
  const taken = new Map<string, number>();
  for (const entry of perConversation ? blocks.sort(bestFirst) : []) {
    const count = taken.get(entry.source.session) ?? 0;
    entry.score *= REPEAT_WEIGHT ** count;
    taken.set(entry.source.session, count + 1);
  }
  return new TinyQueue(blocks, bestFirst);
}

function* drain(...queues: TinyQueue<RatedBlock>[]): Generator<RatedBlock> {
  for (const queue of queues) while (queue.length > 0) yield queue.pop()!;
}

function bestFirst(a: RatedBlock, b: RatedBlock): number {
  return (
    b.score - a.score ||
    b.block.newest - a.block.newest ||
    b.source.rank - a.source.rank ||
    b.block.start - a.block.start
  );
}
