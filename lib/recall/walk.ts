// The search itself. Everything that may hold a hit waits in one heap, under the newest place that a passage in it
// could have: gaps that are not indexed yet, segments, blocks and passages. The top one is opened into the next kind,
// so passages come out newest first and nothing older than the last one wanted is ever read. A transcript joins the
// heap only once the walk has come back to its time.
import { OctError } from '../protocol/errors.js';
import type { Progress } from '../protocol/frames.js';
import { Excerpt } from '../transcripts/excerpt.js';
import type { Passage } from '../transcripts/passage.js';
import { Heap } from './heap.js';
import { summaryMayHold } from './index/bitmaps.js';
import { type Block, siftBlocks } from './index/blocks.js';
import type { Segment } from './index/segment.js';
import { type Sieve, sieveFor } from './index/sieve.js';
import { type Needles, needlesOf, type Range } from './index/skims.js';
import { mayMatch } from './match.js';
import type { Query } from '../protocol/query.js';
import type { Shelf, Volume } from './shelf.js';

/** No record is taken to be newer than its file, unless that changed so lately that clocks may disagree. */
const CLOCK_SLACK_MS = 86_400_000;

interface Place {
  volume: Volume;
  time: number;
  start: number;
  index: number;
}

export interface Found extends Place {
  passage: Passage;
}

interface Lead extends Place {
  open: () => void;
  /** It dates from after its volume's index was lost, which voids all earlier leads. */
  anew: boolean;
}

export interface Watcher {
  /** Throws if the search is no longer wanted. */
  check(): void;
  /** In bytes of transcript that have yet to be indexed. */
  progress(progress: Progress): void;
}

interface WalkOptions {
  /** Also give what a fork copied from a parent that is searched too. */
  copies?: boolean;
  /** Nothing more is wanted from a volume for which this holds. */
  isDone?: (volume: Volume) => boolean;
}

export function newestFirst(a: Place, b: Place): number {
  return b.time - a.time || b.volume.rank - a.volume.rank || b.start - a.start || b.index - a.index || 0;
}

export class Walk {
  readonly #heap = new Heap<Lead | Found>(newestFirst);
  readonly #shelf: Shelf;
  /** Those that have yet to join the heap, the newest last. */
  readonly #waiting: Volume[];
  readonly #query: Query;
  readonly #sieve: Sieve;
  readonly #needles: Needles;
  readonly #watcher: Watcher;
  readonly #options: WalkOptions;
  readonly #progress = { done: 0, total: 0 };
  readonly #rebuilt = new Set<Volume>();

  constructor(shelf: Shelf, query: Query, watcher: Watcher, options: WalkOptions = {}) {
    this.#shelf = shelf;
    this.#query = query;
    this.#sieve = sieveFor(query);
    this.#needles = needlesOf(query.terms);
    this.#watcher = watcher;
    this.#options = options;
    this.#waiting = shelf.oldestFirst();
  }

  /** The passages that match, secrets aside. A record that was copied comes once for each copy. */
  *[Symbol.iterator](): Generator<Found> {
    for (let next; (next = this.#takeNewest());) {
      this.#watcher.check();
      if (this.#options.isDone?.(next.volume)) continue;
      if ('open' in next && next.anew !== this.#rebuilt.has(next.volume)) continue;
      if ('open' in next) this.#shelf.attempt(next.volume.source, next.open);
      else if (!this.#query.compacted || this.#shelf.isCompacted(next.volume, next)) yield next;
    }
  }

  #takeNewest(): Lead | Found | undefined {
    const waiting = this.#waiting;
    while (waiting.length > 0 && waiting.at(-1)!.newest >= (this.#heap.first?.time ?? -Infinity))
      this.#plan(waiting.pop()!);
    return this.#heap.pop();
  }

  #plan(volume: Volume): void {
    const { segments, gaps } = volume.index;
    for (const segment of segments.toReversed()) this.#addSegment(volume, segment);
    for (const gap of gaps) {
      this.#progress.total += gap.end - gap.start;
      this.#addGap(volume, gap);
    }
  }

  /** A gap is taken to be no newer than the newest record of the segments that follow it closely. */
  #addGap(volume: Volume, gap: Range): void {
    const { segments } = volume.index;
    const far = gap.end + this.#shelf.library.segmentBytes / 2;
    const following = segments.filter(({ start, traits }) => start >= gap.end && traits !== 0);
    const enough = following.findIndex(({ end }) => end >= far) + 1;
    const changed = Date.now() - volume.changed > CLOCK_SLACK_MS ? volume.changed + CLOCK_SLACK_MS : Infinity;
    const time = enough > 0 ? Math.max(...following.slice(0, enough).map(({ newest }) => newest)) : changed;
    // That guess only orders the walk. Old records can be appended again, so it must not end it.
    if (changed < this.#query.since) return;
    this.#addLead(volume, time, gap.end, () => {
      const { builder, skims } = this.#shelf.library;
      const segment = volume.index.fill(gap, builder, skims);
      this.#progress.done += segment.end - segment.start;
      this.#watcher.progress(this.#progress);
      this.#addSegment(volume, segment);
      if (segment.start > gap.start) this.#addGap(volume, { start: gap.start, end: segment.start });
    });
  }

  #addSegment(volume: Volume, segment: Segment): void {
    if (segment.start >= volume.source.end || !this.#sieve.admits(segment)) return;
    this.#addLead(volume, segment.newest, segment.end, () => {
      const blocks = this.#blocksOf(segment);
      if (!blocks) return this.#rebuild(volume);
      for (const block of blocks)
        this.#addLead(volume, block.newest, block.end, () => this.#open(volume, segment, block));
    });
  }

  /** Undefined if the index file was deleted or damaged. */
  #blocksOf(segment: Segment): Block[] | undefined {
    const { library } = this.#shelf;
    const { terms } = this.#sieve;
    if (terms.length > 0) {
      const summary = library.summaries.read(segment.summary);
      if (!summary) return undefined;
      if (!terms.every((spellings) => spellings.some((grams) => summaryMayHold(summary, segment.start, grams))))
        return [];
    }
    const page = library.blocks.read(segment.blocks);
    return page && siftBlocks(page, segment.start, this.#sieve);
  }

  #rebuild(volume: Volume): void {
    if (this.#rebuilt.has(volume))
      throw new OctError('failed', "oct's cache is being deleted or damaged; search again.");
    this.#rebuilt.add(volume);
    volume.index.reset();
    this.#plan(volume);
  }

  #open(volume: Volume, segment: Segment, block: Block): void {
    const { transcript, end, until, helper } = volume.source;
    const from = this.#options.copies ? 0 : this.#shelf.ownStart(volume);
    if (block.end <= from || block.start >= end) return;
    if (this.#query.compacted && !this.#shelf.isCompacted(volume, { time: block.oldest, start: block.start })) return;

    const { skims, readings } = this.#shelf.library;
    const withSteps = helper || this.#shelf.scope.helpers;
    const isWanted = (passage: Passage): boolean =>
      passage.start >= from &&
      passage.start < end &&
      passage.time <= until &&
      (withSteps || passage.helper !== 'step') &&
      mayMatch(passage, this.#query);

    const table = skims.tableOf(segment);
    const skim = this.#needles.length > 0 ? table.get(block.start) : undefined;
    for (const lines of skim ? skims.linesWith(this.#needles, skim, block.start) : [block]) {
      const { file } = volume.index;
      const known = readings.get(file, lines);
      const reach = lines.start - block.start + block.reach;
      const passages =
        known ?? [...new Excerpt(file, transcript.vendor, lines.start, lines.end, reach).batches()].flat();
      if (!table.has(block.start) && skims.hasRoom) skims.write(table, block.start, passages);
      const wanted = passages.filter(isWanted);
      if (wanted.length > 0 && !known) readings.keep(file, lines, passages);
      for (const passage of wanted)
        this.#heap.push({ volume, time: passage.time, start: passage.start, index: passage.index, passage });
    }
  }

  /** `end` is just past the last line that it holds. */
  #addLead(volume: Volume, time: number, end: number, open: () => void): void {
    this.#heap.push({ volume, time, start: end - 1, index: Infinity, open, anew: this.#rebuilt.has(volume) });
  }
}
