// A block is a few kilobytes of text in whole lines: the least that a search reads from a transcript. A segment's
// blocks are packed into one page of words: their number, all their headers, and then all their bitmaps.
import type { Passage } from '../../transcripts/passage.js';
import { type Formula, satisfies } from '../formula.js';
import { bitmapWriter, blockMayHold, wordsFor } from './bitmaps.js';
import { type Outline, traitsOf } from './filter.js';
import { eachChunk, type Literal } from './grams.js';

export const BLOCK_TEXT_BYTES = 4096;
/** Reading a block costs by its bytes, text or not. */
const BLOCK_BYTES = 32 * 1024;
/** The size of a block's bitmap, as a share of its text, and of its lines: a false answer costs reading them. */
const BITMAP_SHARE = { text: 0.17, lines: 0.002 };

/** A header's words. A block's bitmap and its text begin where those of the block before it end. */
const [BITMAP_END, TEXT_END, START, LENGTH, REACH, TRAITS] = [0, 1, 2, 3, 4, 5];
/** A time takes two words: its seconds and its milliseconds. */
const [OLDEST, NEWEST] = [6, 8];
const HEADER_WORDS = 10;

export interface Block extends Outline {
  /** How far before `start` its calls lie. */
  reach: number;
  /** Where it lies in its segment's text. */
  textStart: number;
  textEnd: number;
}

export class BlockWriter {
  oldest = Infinity;
  newest = -Infinity;
  traits = 0;
  passages = 0;

  readonly #origin: number;
  readonly #headers: number[] = [];
  readonly #bitmaps: Int32Array[] = [];
  #bitmapWords = 0;
  #text = new Uint8Array(64 * 1024);
  #textBytes = 0;
  /** The block that is being filled. */
  #open?: Block;

  /** `origin` is where the segment starts in its file. */
  constructor(origin: number) {
    this.#origin = origin;
  }

  /** `texts` are the strings by which the passage can be found. */
  add(passage: Passage, texts: string[]): void {
    const { start, end, time, needs } = passage;
    const characters = texts.reduce((sum, { length }) => sum + length, 0);
    if (this.#endsBefore(passage, characters)) this.#seal();
    const textStart = this.#textBytes;
    const block = (this.#open ??= {
      start,
      end,
      oldest: time,
      newest: time,
      traits: 0,
      reach: 0,
      textStart,
      textEnd: 0,
    });
    for (const text of texts) eachChunk(text, (bytes, length) => this.#appendText(bytes.subarray(0, length)));
    block.end = end;
    block.oldest = Math.min(block.oldest, time);
    block.newest = Math.max(block.newest, time);
    block.traits |= traitsOf(passage);
    block.reach = Math.max(block.reach, block.start - needs);
    this.passages++;
  }

  finish(): { page: Int32Array; text: Uint8Array<ArrayBuffer> } {
    this.#seal();
    const page = new Int32Array(1 + this.#headers.length + this.#bitmapWords);
    page[0] = this.#bitmaps.length;
    page.set(this.#headers, 1);
    let at = 1 + this.#headers.length;
    for (const bitmap of this.#bitmaps) {
      page.set(bitmap, at);
      at += bitmap.length;
    }
    return { page, text: this.#text.subarray(0, this.#textBytes) };
  }

  #endsBefore({ start, end }: Passage, characters: number): boolean {
    const block = this.#open;
    if (!block || start < block.end) return false;
    const filled = this.#textBytes - block.textStart;
    return end - block.start > BLOCK_BYTES || (filled + characters > BLOCK_TEXT_BYTES && filled > BLOCK_TEXT_BYTES / 4);
  }

  #appendText(bytes: Uint8Array): void {
    const needed = this.#textBytes + bytes.length;
    if (needed > this.#text.length) {
      const full = this.#text;
      this.#text = new Uint8Array(Math.max(needed, 4 * full.length));
      this.#text.set(full);
    }
    this.#text.set(bytes, this.#textBytes);
    this.#textBytes = needed;
  }

  #seal(): void {
    if (!this.#open) return;
    const { start, end, reach, traits, oldest, newest, textStart } = this.#open;
    const text = this.#text.subarray(textStart, this.#textBytes);
    const bitmap = new Int32Array(wordsFor(text.length * BITMAP_SHARE.text + (end - start) * BITMAP_SHARE.lines));
    bitmapWriter.block(text, this.#bitmaps.length, bitmap);
    this.#bitmaps.push(bitmap);
    this.#bitmapWords += bitmap.length;
    this.#headers.push(this.#bitmapWords, this.#textBytes, start - this.#origin, end - start, reach, traits);
    this.#headers.push(oldest / 1000, oldest % 1000, newest / 1000, newest % 1000);
    this.oldest = Math.min(this.oldest, oldest);
    this.newest = Math.max(this.newest, newest);
    this.traits |= traits;
    this.#open = undefined;
  }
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

  mayHold(number: number, literals: Formula<Literal>): boolean {
    const from = this.#word(number - 1, BITMAP_END);
    const words = this.#word(number, BITMAP_END) - from;
    const start = 1 + HEADER_WORDS * this.count + from;
    return satisfies(literals, (literal) => blockMayHold(this.#page, start, words, number, literal));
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
