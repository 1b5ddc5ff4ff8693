// Builds a transcript's segments from the end backwards. A long run of them is shared with a second thread, which is
// never waited for: whatever it has not finished in time is built here.
import type { Vendor } from '../../protocol/sessions.js';
import { isCompressed, type TranscriptFile } from '../../transcripts/file.js';
import { buildSegment, type Built } from './segment.js';
import type { Range, Skims } from './skims.js';

/** Most searches find their hits before this many segments, and need no second thread. */
const ALONE_SEGMENTS = 2;
/** One to work on, and one to go on with. */
const ORDERS_AHEAD = 2;
const MAX_READY = 4;

export interface Order extends Range {
  id: number;
  path: string;
  vendor: Vendor;
}

export interface Delivery {
  id: number;
  built: Built;
  /** What the offsets of its skim table point into. */
  skimBytes: Uint8Array;
}

export interface Assistant {
  order(order: Order): void;
  /** The next finished one, if there is one by now. */
  collect(): Delivery | undefined;
}

export class Builder {
  readonly #segmentBytes: number;
  readonly #skims: Skims;
  readonly #assistant: Assistant | undefined;
  /** Both by the end of the segment. */
  readonly #ready = new Map<number, Built>();
  readonly #ordered = new Map<number, number>();
  #file: TranscriptFile | undefined;
  /** Where the next segment that nobody has taken on ends. */
  #frontier = 0;
  #taken = 0;
  #lastOrder = 0;

  constructor(segmentBytes: number, skims: Skims, assistant: Assistant | undefined) {
    this.#segmentBytes = segmentBytes;
    this.#skims = skims;
    this.#assistant = assistant;
  }

  /** What was built ahead for an earlier search may no longer be true. */
  forget(): void {
    this.#file = undefined;
    this.#ready.clear();
    this.#ordered.clear();
  }

  /** The last segment of a gap. */
  build(file: TranscriptFile, vendor: Vendor, gap: Range): Built {
    const { end } = gap;
    if (file !== this.#file || !(this.#ready.has(end) || this.#ordered.has(end) || this.#frontier === end)) {
      this.forget();
      [this.#file, this.#frontier, this.#taken] = [file, end, 0];
    }
    const takeNext = (): Range => {
      const range = this.#lastOf(file, { start: gap.start, end: this.#frontier });
      this.#frontier = range.start;
      this.#taken++;
      return range;
    };

    for (this.#collect(); !this.#ready.has(end); this.#collect()) {
      const goesAhead = this.#frontier > gap.start && this.#ready.size < MAX_READY;
      const own = goesAhead ? takeNext() : this.#lastOf(file, gap);
      const assistant = this.#taken > ALONE_SEGMENTS && !isCompressed(file.path) ? this.#assistant : undefined;
      while (assistant && this.#frontier > gap.start && this.#ordered.size < ORDERS_AHEAD) {
        const order = { ...takeNext(), id: ++this.#lastOrder, path: file.path, vendor };
        this.#ordered.set(order.end, order.id);
        assistant.order(order);
      }
      this.#ordered.delete(own.end);
      this.#ready.set(own.end, buildSegment(file, vendor, own, this.#skims));
    }
    const built = this.#ready.get(end)!;
    this.#ready.delete(end);
    return built;
  }

  #collect(): void {
    for (let delivery; (delivery = this.#assistant?.collect());) {
      const { id, built, skimBytes } = delivery;
      if (this.#ordered.get(built.facts.end) !== id) continue;
      this.#ordered.delete(built.facts.end);
      this.#ready.set(built.facts.end, { ...built, skimTable: this.#skims.absorb(built.skimTable, skimBytes) });
    }
  }

  /** A last line with no newline is a segment by itself, since it may yet grow. */
  #lastOf(file: TranscriptFile, { start, end }: Range): Range {
    const lastLine = end === file.size ? file.lineStart(end, start) : end;
    if (lastLine < end) return { start: lastLine, end };
    return {
      start: end - start < 1.5 * this.#segmentBytes ? start : file.lineStart(end - this.#segmentBytes, start),
      end,
    };
  }
}
