// A block is a few kilobytes of text in whole lines: the least that a search reads from a transcript. A segment's
// blocks are packed into one page of words: their number, all their headers, and then all their bitmaps.
import type { Passage } from '../../transcripts/passage.js';
import { callStart } from '../match.js';
import { bitmapWriter, blockBit, wordsFor } from './bitmaps.js';
import type { Grams } from './grams.js';
import { type Outline, type Sieve, traitsOf } from './sieve.js';
import type { Skims, SkimTable } from './skims.js';

const BLOCK_CHARACTERS = 4096;
/** Reading a block costs by its bytes, text or not. */
const BLOCK_BYTES = 32 * 1024;
/** The size of a block's bitmap, as a share of its text, and of its lines: a false answer costs reading them. */
const BITMAP_SHARE = { text: 0.145, lines: 0.002 };

/** A header's words. A bitmap ends where the next begins, and is placed from the end of the headers. */
const [BITMAP_END, START, LENGTH, REACH, TRAITS, OLDEST_S, NEWEST_S, NEWEST_MS] = [0, 1, 2, 3, 4, 5, 6, 7];
const HEADER_WORDS = 8;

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
  readonly #headers: number[] = [];
  #bitmaps = new Int32Array(1024);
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
    const page = new Int32Array(1 + this.#headers.length + this.#length);
    page[0] = this.#headers.length / HEADER_WORDS;
    page.set(this.#headers, 1);
    page.set(this.#bitmaps.subarray(0, this.#length), 1 + this.#headers.length);
    return page;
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
    const full = this.#bitmaps;
    if (this.#length + words > full.length) (this.#bitmaps = new Int32Array(2 * (this.#length + words))).set(full);
    return this.#bitmaps.subarray(this.#length, (this.#length += words));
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
    const bitmap = this.#reserve(words);
    this.#headers.push(
      this.#length,
      start - this.#origin,
      end - start,
      start - needs,
      traits,
      oldest / 1000,
      newest / 1000,
      newest % 1000,
    );
    bitmapWriter.block((take) => this.#skims.write(this.skimTable, start, passages, take), start, bitmap);
    this.oldest = Math.min(this.oldest, oldest);
    this.newest = Math.max(this.newest, newest);
    this.traits |= traits;
    this.characters += this.#waitingCharacters;
    this.#waiting = [];
    this.#waitingCharacters = 0;
  }
}

/** The blocks of a page that may hold a hit, the last first. `origin` is where their segment starts. */
export function siftBlocks(page: Int32Array, origin: number, sieve: Sieve): Block[] {
  let headers: Int32Array = new Int32Array(page[0]!);
  for (let at = 0; at < headers.length; at++) headers[at] = 1 + HEADER_WORDS * (headers.length - 1 - at);
  for (const spellings of sieve.terms) {
    const each = spellings.map((grams) => withGrams(page, origin, headers.slice(), grams));
    const any = each.length > 1 && new Set(each.flatMap((some) => [...some]));
    headers = any ? headers.filter((header) => any.has(header)) : each[0]!;
  }
  const blocks: Block[] = [];
  for (const header of headers) {
    const start = origin + (page[header + START]! >>> 0);
    const block = {
      start,
      end: start + (page[header + LENGTH]! >>> 0),
      reach: page[header + REACH]! >>> 0,
      traits: page[header + TRAITS]!,
      oldest: (page[header + OLDEST_S]! >>> 0) * 1000,
      newest: (page[header + NEWEST_S]! >>> 0) * 1000 + page[header + NEWEST_MS]!,
    };
    if (sieve.admits(block)) blocks.push(block);
  }
  return blocks;
}

function withGrams(page: Int32Array, origin: number, headers: Int32Array, { fours, threes }: Grams): Int32Array {
  let count = headers.length;
  for (const gram of fours) count = keepWithGram(page, origin, headers, count, gram, true);
  for (const gram of threes) count = keepWithGram(page, origin, headers, count, gram, false);
  return headers.subarray(0, count);
}

/** One gram against all blocks, and no branch on the answer: the processor then waits for many bitmaps at once. */
function keepWithGram(
  page: Int32Array,
  origin: number,
  headers: Int32Array,
  count: number,
  gram: number,
  isFour: boolean,
): number {
  const bitmaps = 1 + HEADER_WORDS * page[0]!;
  let kept = 0;
  for (let at = 0; at < count; at++) {
    const header = headers[at]!;
    const from = header === 1 ? 0 : page[header - HEADER_WORDS + BITMAP_END]!;
    headers[kept] = header;
    kept += blockBit(
      page,
      bitmaps + from,
      page[header + BITMAP_END]! - from,
      (origin + page[header + START]!) | 0,
      gram,
      isFour,
    );
  }
  return kept;
}
