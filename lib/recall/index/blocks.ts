// A block is a few kilobytes of text in whole lines: the least that a search reads from a transcript. A segment's
// blocks are packed into one page of words: their number, all their headers, and then all their bitmaps.
import type { Passage } from '../../transcripts/passage.js';
import { blockMayHold, fillBlockBitmap, wordsFor } from './bitmaps.js';
import { type Outline, traitsOf } from './filter.js';
import { encodeInto, type Literal, MAX_BYTES_PER_UNIT } from './grams.js';

export const BLOCK_TEXT_BYTES = 4096;
/** The most that a block spans of the file. Parsing takes time even for records that have no text. */
const BLOCK_BYTES = 32 * 1024;
/** The size of a block's bitmap, as a share of its text, and of its lines: a false answer costs reading them. */
const BITMAP_SHARE = { text: 0.17, lines: 0.002 };

/** The indexes of the fields in a block's header. A block's bitmap and its text begin where those of the block before it end. */
const [BITMAP_END, TEXT_END, START, LENGTH, REACH, TRAITS] = [0, 1, 2, 3, 4, 5];
/** A time takes two words: its seconds and its milliseconds. */
const [OLDEST, NEWEST] = [6, 8];
const HEADER_WORDS = 10;

export interface Block extends Outline {
  /** How many bytes before `start` must be read to find the calls that its outputs answer. */
  reach: number;
  /** Where it lies in its segment's text. */
  textStart: number;
  textEnd: number;
}

export class BlockWriter {
  readonly blocks: Block[] = [];
  #text = Buffer.alloc(64 * 1024);
  #textBytes = 0;

  get text(): Uint8Array<ArrayBuffer> {
    return this.#text.subarray(0, this.#textBytes);
  }

  /** `texts` are the strings by which the passage can be found. */
  add(passage: Passage, texts: string[]): void {
    const { start, end, time, needs } = passage;
    const characters = texts.reduce((sum, { length }) => sum + length, 0);
    let block = this.blocks.at(-1);
    if (!block || isFull(block, passage, characters)) {
      block = { start, end, oldest: time, newest: time, traits: 0, reach: 0, textStart: this.#textBytes, textEnd: 0 };
      this.blocks.push(block);
    }
    this.#reserve(this.#textBytes + MAX_BYTES_PER_UNIT * characters);
    for (const text of texts) this.#textBytes = encodeInto(this.#text, this.#textBytes, text);
    block.end = end;
    block.textEnd = this.#textBytes;
    block.oldest = Math.min(block.oldest, time);
    block.newest = Math.max(block.newest, time);
    block.traits |= traitsOf(passage);
    block.reach = Math.max(block.reach, block.start - needs);
  }

  /** `origin` is where the segment starts in its file. */
  page(origin: number): Int32Array {
    const bitmapsStart = 1 + HEADER_WORDS * this.blocks.length;
    const page = new Int32Array(this.blocks.reduce((sum, block) => sum + bitmapWords(block), bitmapsStart));
    page[0] = this.blocks.length;
    let bitmapEnd = 0;
    for (const [number, block] of this.blocks.entries()) {
      const { start, end, reach, traits, oldest, newest, textStart, textEnd } = block;
      const bitmap = page.subarray(bitmapsStart + bitmapEnd).subarray(0, bitmapWords(block));
      fillBlockBitmap(bitmap, this.#text.subarray(textStart, textEnd), number);
      bitmapEnd += bitmap.length;
      const times = [oldest / 1000, oldest % 1000, newest / 1000, newest % 1000];
      page.set([bitmapEnd, textEnd, start - origin, end - start, reach, traits, ...times], 1 + HEADER_WORDS * number);
    }
    return page;
  }

  #reserve(bytes: number): void {
    if (bytes <= this.#text.length) return;
    const { text } = this;
    this.#text = Buffer.alloc(Math.max(bytes, 2 * this.#text.length));
    this.#text.set(text);
  }
}

/** Whether the next passage begins a new block. The passages of one record stay together. */
function isFull(block: Block, next: Passage, characters: number): boolean {
  if (next.start < block.end) return false;
  const filled = block.textEnd - block.textStart;
  return (
    next.end - block.start > BLOCK_BYTES || (filled + characters > BLOCK_TEXT_BYTES && filled > BLOCK_TEXT_BYTES / 4)
  );
}

function bitmapWords({ start, end, textStart, textEnd }: Block): number {
  return wordsFor((textEnd - textStart) * BITMAP_SHARE.text + (end - start) * BITMAP_SHARE.lines);
}

/** Reads what a `BlockWriter` wrote. Blocks go by their number. */
export class BlockReader {
  readonly count: number;
  readonly #page: Int32Array;
  readonly #origin: number;

  constructor(page: Int32Array, origin: number) {
    this.count = page[0]!;
    this.#page = page;
    this.#origin = origin;
  }

  mayHold(number: number, literal: Literal): boolean {
    const from = this.#word(number - 1, BITMAP_END);
    const words = this.#word(number, BITMAP_END) - from;
    const start = 1 + HEADER_WORDS * this.count + from;
    return blockMayHold(this.#page, start, words, number, literal);
  }

  block(number: number): Block {
    const start = this.#origin + this.#word(number, START);
    return {
      start,
      end: start + this.#word(number, LENGTH),
      oldest: this.#time(number, OLDEST),
      newest: this.#time(number, NEWEST),
      traits: this.#word(number, TRAITS),
      reach: this.#word(number, REACH),
      textStart: this.#word(number - 1, TEXT_END),
      textEnd: this.#word(number, TEXT_END),
    };
  }

  #time(number: number, field: number): number {
    return this.#word(number, field) * 1000 + this.#word(number, field + 1);
  }

  #word(number: number, field: number): number {
    return number < 0 ? 0 : this.#page[1 + HEADER_WORDS * number + field]! >>> 0;
  }
}
