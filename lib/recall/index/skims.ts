// A skim is a block's text as the index sees it, line by line, kept in memory from when the block was last parsed. It
// tells exactly which lines hold a query's terms, for a hundredth of what parsing them again would cost.
import type { Term } from '../../protocol/terms.js';
import type { Passage } from '../../transcripts/passage.js';
import { callStart } from '../match.js';
import { eachChunk, type Take } from './grams.js';

export interface Range {
  start: number;
  end: number;
}

/** Each term, as the bytes of its spellings. */
export type Needles = Buffer[][];

/** Where each block of a segment has its skim, by the block's start. */
export type SkimTable = Map<number, Range>;

/** Ahead of a line's text: its place in the block, its length, and the length of that text. */
const [OFFSET, LENGTH, TEXT_LENGTH, HEADER_BYTES] = [0, 4, 8, 12];

export class Skims {
  readonly #budget: number;
  /** One allocation, which costs only what is used of it. */
  #arena = Buffer.alloc(0);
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
    if (size !== this.#arena.length) this.#arena = Buffer.allocUnsafeSlow(size);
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
      arena.writeUInt32LE(line - origin, header + OFFSET);
      arena.writeUInt32LE(passage.end - line, header + LENGTH);
      arena.writeUInt32LE(used - header - HEADER_BYTES, header + TEXT_LENGTH);
    }
    if (used <= arena.length) table.set(origin, { start, end: used });
    this.#used = Math.min(used, arena.length);
  }

  /** The lines of the block at `origin` that hold every term. */
  linesWith(needles: Needles, skim: Range, origin: number): Range[] {
    const arena = this.#arena;
    const lines: Range[] = [];
    if (!holds(arena.subarray(skim.start, skim.end), needles)) return lines;
    for (let header = skim.start, next = 0; header < skim.end; header = next) {
      next = header + HEADER_BYTES + arena.readUInt32LE(header + TEXT_LENGTH);
      if (!holds(arena.subarray(header + HEADER_BYTES, next), needles)) continue;
      const start = origin + arena.readUInt32LE(header + OFFSET);
      lines.push({ start, end: start + arena.readUInt32LE(header + LENGTH) });
    }
    return lines;
  }
}

export function needlesOf(terms: Term[]): Needles {
  const bytesOf = (spelling: string): Buffer => {
    const chunks: Buffer[] = [];
    eachChunk(spelling, (bytes, length) => chunks.push(Buffer.from(bytes.subarray(0, length))));
    return Buffer.concat(chunks);
  };
  return terms.map(({ spellings }) => spellings.map(bytesOf));
}

function holds(text: Buffer, needles: Needles): boolean {
  return needles.every((spellings) => spellings.some((needle) => text.includes(needle)));
}
