// A skim is a block's text as the index sees it, line by line, kept in memory from when the block was last parsed. It
// tells exactly which lines hold a query's terms, for a hundredth of what parsing them again would cost.
import type { Term } from '../../protocol/terms.js';
import type { Passage } from '../../transcripts/passage.js';
import { callStart } from '../match.js';
import { eachChunk, type Take } from './grams.js';
import { Needle, OVERREAD_BYTES } from './needle.js';

export interface Range {
  start: number;
  end: number;
}

/** Each term, as its spellings. */
export type Needles = Needle[][];

/** Where each block of a segment has its skim, by the block's start. */
export type SkimTable = Map<number, Range>;

/** Ahead of a line's text: its place in the block, its length, and the length of that text. */
const [OFFSET, LENGTH, TEXT_LENGTH, HEADER_BYTES] = [0, 4, 8, 12];

export class Skims {
  readonly #budget: number;
  /** One allocation, which costs only what is used of it. */
  #arena: Uint8Array = new Uint8Array(0);
  #view: DataView = new DataView(new ArrayBuffer(0));
  #used = 0;
  #tables = new WeakMap<object, SkimTable>();
  /** What the arena was begun for. */
  #subject: unknown;

  constructor(budget: number) {
    this.#budget = budget;
  }

  /** A search of far more than fits gets no skims, and leaves the memory to the index. */
  beginSearch(subject: unknown, transcriptBytes: number): void {
    const size = transcriptBytes > 4 * this.#budget ? 0 : this.#budget;
    const isStale = subject !== this.#subject && this.#used > size / 2;
    if (size === this.#arena.length && !isStale) return;
    this.clear(size);
    this.#subject = subject;
  }

  clear(size = this.#budget): void {
    if (size !== this.#arena.length) {
      const { buffer } = Buffer.allocUnsafeSlow(size + OVERREAD_BYTES);
      [this.#arena, this.#view] = [new Uint8Array(buffer, 0, size), new DataView(buffer)];
    }
    this.#used = 0;
    this.#tables = new WeakMap();
  }

  /** All that is kept, for another thread to `absorb`. */
  copy(): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#arena.subarray(0, this.#used));
  }

  /** Returns the table as it is here. */
  absorb(table: SkimTable, bytes: Uint8Array): SkimTable {
    const shift = this.#used;
    if (shift + bytes.length > this.#arena.length) return new Map();
    this.#arena.set(bytes, shift);
    this.#used += bytes.length;
    return new Map([...table].map(([origin, { start, end }]) => [origin, { start: start + shift, end: end + shift }]));
  }

  tableOf(segment: object): SkimTable {
    return this.#tables.get(segment) ?? this.adopt(segment, new Map());
  }

  adopt(segment: object, table: SkimTable): SkimTable {
    this.#tables.set(segment, table);
    return table;
  }

  get hasRoom(): boolean {
    return this.#used < this.#arena.length;
  }

  /** Keeps the skim of the block that starts at `origin`, if it fits. `take` gets the same bytes. */
  write(table: SkimTable, origin: number, passages: Passage[], take?: Take): void {
    const arena = this.#arena;
    const start = this.#used;
    let [used, header, line] = [start, start, -1];
    const keep: Take = (bytes, length) => {
      if (used + length <= arena.length) arena.set(bytes.subarray(0, length), used);
      used += length;
      take?.(bytes, length);
    };
    for (const passage of passages) {
      if (passage.start !== line) [line, header, used] = [passage.start, used, used + HEADER_BYTES];
      eachChunk(passage.text, keep);
      eachChunk(callStart(passage), keep);
      if (used > arena.length) continue;
      this.#view.setUint32(header + OFFSET, line - origin);
      this.#view.setUint32(header + LENGTH, passage.end - line);
      this.#view.setUint32(header + TEXT_LENGTH, used - header - HEADER_BYTES);
    }
    if (used <= arena.length) table.set(origin, { start, end: used });
    this.#used = Math.min(used, arena.length);
  }

  /** The lines of the block at `origin` that hold every term. */
  linesWith(needles: Needles, skim: Range, origin: number): Range[] {
    const view = this.#view;
    const lines: Range[] = [];
    for (let header = skim.start, next = 0; header < skim.end; header = next) {
      next = header + HEADER_BYTES + view.getUint32(header + TEXT_LENGTH);
      if (!holds(view, header + HEADER_BYTES, next, needles)) continue;
      const start = origin + view.getUint32(header + OFFSET);
      lines.push({ start, end: start + view.getUint32(header + LENGTH) });
    }
    return lines;
  }
}

export function needlesOf(terms: Term[]): Needles {
  const needleOf = (spelling: string): Needle => {
    const bytes: number[] = [];
    eachChunk(spelling, (chunk, length) => bytes.push(...chunk.subarray(0, length)));
    return new Needle(Uint8Array.from(bytes));
  };
  return terms.map(({ spellings }) => spellings.map(needleOf));
}

function holds(text: DataView, start: number, end: number, needles: Needles): boolean {
  return needles.every((spellings) => spellings.some((needle) => needle.isIn(text, start, end)));
}
