// A block is a few kilobytes of text in whole lines: the least that a search reads from a transcript. A segment's
// blocks are packed into one page of words, each as a header and a bitmap.
import type { Passage } from '../../transcripts/passage.js';
import { callStart } from '../match.js';
import { bitmapWriter, blockMayHold, wordsFor } from './bitmaps.js';
import type { Grams } from './grams.js';
import { type Outline, type Sieve, traitsOf } from './sieve.js';
import type { Skims, SkimTable } from './skims.js';

const BLOCK_CHARACTERS = 4096;
/** Reading a block costs by its bytes, text or not. */
const BLOCK_BYTES = 32 * 1024;
/** The size of a block's bitmap, as a share of its text, and of its lines: a false answer costs reading them. */
const BITMAP_SHARE = { text: 0.145, lines: 0.002 };

const [WORDS, START, LENGTH, REACH, TRAITS, OLDEST_S, NEWEST_S, NEWEST_MS, HEADER_WORDS] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

export interface Block extends Outline {
  start: number;
  end: number;
  /** How far before `start` its calls lie. */
  reach: number;
}

export class BlockWriter implements Outline {
  oldest = Infinity;
  newest = -Infinity;
  traits = 0;
  characters = 0;
  readonly skimTable: SkimTable = new Map();

  readonly #origin: number;
  readonly #skims: Skims;
  #page = new Int32Array(1024);
  #length = 0;
  #waiting: Passage[] = [];
  #waitingCharacters = 0;

  constructor(origin: number, skims: Skims) {
    this.#skims = skims;
    this.#origin = origin;
  }

  add(passage: Passage): void {
    if (this.#endsBefore(passage)) this.#seal();
    this.#waiting.push(passage);
    this.#waitingCharacters += passage.text.length;
  }

  finish(): Int32Array {
    this.#seal();
    return this.#page.slice(0, this.#length);
  }

  #endsBefore({ start, end, text }: Passage): boolean {
    const [first, last] = [this.#waiting[0], this.#waiting.at(-1)];
    if (!first || !last || last.start === start) return false;
    const characters = this.#waitingCharacters;
    return (
      end - first.start > BLOCK_BYTES ||
      (characters + text.length > BLOCK_CHARACTERS && characters > BLOCK_CHARACTERS / 4)
    );
  }

  #reserve(words: number): Int32Array {
    const page = this.#page;
    if (this.#length + words > page.length) (this.#page = new Int32Array(2 * (this.#length + words))).set(page);
    return this.#page.subarray(this.#length, (this.#length += words));
  }

  #seal(): void {
    const passages = this.#waiting;
    if (passages.length === 0) return;
    const { start } = passages[0]!;
    let [oldest, newest, traits, needs, bytes] = [Infinity, -Infinity, 0, start, 0];
    for (const passage of passages) {
      oldest = Math.min(oldest, passage.time);
      newest = Math.max(newest, passage.time);
      traits |= traitsOf(passage);
      needs = Math.min(needs, passage.needs);
      bytes += Buffer.byteLength(passage.text) + callStart(passage).length;
    }
    const { end } = passages.at(-1)!;
    const words = wordsFor(bytes * BITMAP_SHARE.text + (end - start) * BITMAP_SHARE.lines);
    const block = this.#reserve(HEADER_WORDS + words);
    block.set([
      words,
      start - this.#origin,
      end - start,
      start - needs,
      traits,
      oldest / 1000,
      newest / 1000,
      newest % 1000,
    ]);
    bitmapWriter.block(
      (take) => this.#skims.write(this.skimTable, start, passages, take),
      start,
      block.subarray(HEADER_WORDS),
    );
    this.oldest = Math.min(this.oldest, oldest);
    this.newest = Math.max(this.newest, newest);
    this.traits |= traits;
    this.characters += this.#waitingCharacters;
    this.#waiting = [];
    this.#waitingCharacters = 0;
  }
}

/** The blocks of a page that may hold a hit. `origin` is where their segment starts. */
export function siftBlocks(page: Int32Array, origin: number, sieve: Sieve): Block[] {
  const blocks: Block[] = [];
  let [at, start] = [0, 0];
  const mayHold = (grams: Grams): boolean => blockMayHold(page, at + HEADER_WORDS, page[at + WORDS]!, start, grams);
  const field = (offset: number): number => page[at + offset]! >>> 0;
  for (; at < page.length; at += HEADER_WORDS + field(WORDS)) {
    start = origin + field(START);
    if (!sieve.admitsText(mayHold)) continue;
    const block = {
      start,
      end: start + field(LENGTH),
      reach: field(REACH),
      traits: field(TRAITS),
      oldest: field(OLDEST_S) * 1000,
      newest: field(NEWEST_S) * 1000 + field(NEWEST_MS),
    };
    if (sieve.admits(block)) blocks.push(block);
  }
  return blocks;
}
