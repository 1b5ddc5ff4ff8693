import type { Vendor } from '../../protocol/sessions.js';
import { isAbandoned, type Range } from '../../transcripts/branches.js';
import type { TranscriptListing } from '../../transcripts/listing.js';
import { PassageReader, type CompactionPosition } from '../../transcripts/passage-reader.js';
import type { Passage } from '../../transcripts/passage.js';
import { readTitle } from '../../transcripts/title.js';
import { satisfies } from '../formula.js';
import { makeRoomToParse } from '../garbage.js';
import { summaryMayHold } from '../index/bitmaps.js';
import { type Block, BlockReader } from '../index/blocks.js';
import { IndexLost, isSystemError } from '../index/errors.js';
import type { IndexFilter } from '../index/filter.js';
import type { Literal } from '../index/grams.js';
import type { IndexedTranscript } from '../index/indexed-transcript.js';
import { type Page, saltOf, type Segment } from '../index/segment.js';
import type { IndexStore } from '../index/store.js';
import type { ScopedTranscript, SearchScope } from '../scope.js';
import type { ReadableBlock, Section, Source } from './source.js';

/** What a vendor writes after a compaction may be dated from its start. Anything older there is a copy. */
const REATTACHED_MS = 600_000;
/** Neighbours mostly lie within the first step. */
const STEP_BYTES = { first: 16 * 1024, most: 256 * 1024 };

/** What the transcripts of one search share. */
export interface SharedByTranscripts {
  store: IndexStore;
  scope: SearchScope;
  listing: TranscriptListing;
  all: TranscriptSource[];
  /** The paths of the files that could not be read. */
  unreadable: Set<string>;
}

/** A transcript as one search sees it, with the segments that its index had then. */
export class TranscriptSource implements Source {
  readonly session: string;
  readonly engine: Vendor;
  readonly helper: boolean;
  readonly rank: number;
  readonly scoped: ScopedTranscript;
  readonly segments: readonly Segment[];

  readonly #index: IndexedTranscript;
  readonly #shared: SharedByTranscripts;
  #label?: { cwd: string; title: string };
  #ownStart?: number;
  #compactions?: { own?: CompactionPosition; others: number };
  #abandoned?: Range[];

  constructor(
    scoped: ScopedTranscript,
    index: IndexedTranscript,
    segments: readonly Segment[],
    shared: SharedByTranscripts,
  ) {
    this.session = scoped.session;
    this.engine = scoped.transcript.vendor;
    this.helper = scoped.helper;
    this.rank = shared.all.length;
    this.scoped = scoped;
    this.segments = segments;
    this.#index = index;
    this.#shared = shared;
  }

  get passageCount(): number {
    return this.segments.reduce((sum, { facts }) => sum + facts.passages, 0);
  }

  get textBytes(): number {
    return this.segments.reduce((sum, { facts }) => sum + facts.textBytes, 0);
  }

  label(): { cwd: string; title: string } {
    const { root } = this.scoped;
    return (this.#label ??= { cwd: root.workspace ?? '', title: readTitle(root) });
  }

  sections(filter: IndexFilter, copies = false): Section[] {
    return this.segments
      .filter(({ facts }) => facts.start < this.scoped.end && filter.admits(facts))
      .map((segment) => {
        const { start, end, oldest, newest, traits } = segment.facts;
        const blocks: Section['blocks'] = () => this.#blocks(segment, filter, copies);
        const blocksByTerms: Section['blocksByTerms'] = (terms) => this.#blocksByTerms(segment, filter, terms);
        return { start, end, oldest, newest, traits, blocks, blocksByTerms };
      });
  }

  *neighbours(passage: Passage, side: -1 | 1): Generator<Passage[]> {
    const last = Math.min(this.scoped.end, this.segments.at(-1)?.facts.end ?? 0);
    const isNeighbour = (other: Passage): boolean =>
      Math.sign(other.start - passage.start || other.index - passage.index) === side &&
      other.time <= this.scoped.until &&
      (other.helper === 'step') === (passage.helper === 'step');
    let step = STEP_BYTES.first;
    for (let edge = side < 0 ? passage.end : passage.start; side < 0 ? edge > 0 : edge < last;) {
      const { file } = this.#index;
      if (file.size < last) throw new IndexLost();
      const far = side < 0 ? file.lineStart(Math.max(0, edge - step)) : Math.min(last, file.lineEnd(edge + step));
      const passages = this.#parse(Math.min(edge, far), Math.max(edge, far)).filter(isNeighbour);
      yield side < 0 ? passages.reverse() : passages;
      [edge, step] = [far, Math.min(STEP_BYTES.most, 4 * step)];
    }
  }

  isCompacted({ time, start }: Pick<Passage, 'time' | 'start'>): boolean {
    const { own, others } = (this.#compactions ??= {
      own: this.#latestCompaction(),
      others: this.#shared.all
        .filter((other) => other !== this && other.session === this.session && !other.helper)
        .reduce((latest, other) => Math.max(latest, other.#latestCompaction()?.time ?? -Infinity), -Infinity),
    });
    return time < others || (own !== undefined && (start < own.start || time < own.time - REATTACHED_MS));
  }

  isAbandoned({ start }: Passage): boolean {
    this.#abandoned ??= [
      ...this.#index.abandoned,
      { start: this.#shared.listing.revertedAt(this.scoped.transcript), end: Infinity },
    ];
    // What a fork goes on from is its own history, whatever the parent took back later.
    return this.scoped.transcript.id === this.scoped.root.id || this.helper
      ? isAbandoned(this.#abandoned, start)
      : false;
  }

  #blocks(segment: Segment, filter: IndexFilter, copies: boolean): ReadableBlock[] {
    if (!this.#mayHold(segment, [filter.literals])[0]) return [];
    const reader = new BlockReader(this.#page(segment.blocks), segment.facts.start);
    const text = this.#shared.store.cache.get(segment);
    const blocks: ReadableBlock[] = [];
    for (const number of reader.select(filter.literals)) {
      const block = reader.block(number);
      // Looking through a block's text takes a hundredth of the time that parsing it does.
      const holds = ({ bytes }: Literal): boolean =>
        text?.subarray(block.textStart, block.textEnd).includes(bytes) ?? true;
      if (filter.admits(block) && satisfies(filter.literals, holds)) blocks.push(this.#readable(block, copies));
    }
    return blocks;
  }

  #blocksByTerms(
    segment: Segment,
    filter: IndexFilter,
    terms: IndexFilter['literals'][],
  ): ReturnType<Section['blocksByTerms']> {
    const mayHold = this.#mayHold(segment, terms);
    const reader = new BlockReader(this.#page(segment.blocks), segment.facts.start);
    const termsByBlock = new Map<number, number[]>();
    terms.forEach((literals, term) => {
      for (const number of mayHold[term] ? reader.select(literals) : []) {
        if (termsByBlock.has(number)) termsByBlock.get(number)!.push(term);
        else termsByBlock.set(number, [term]);
      }
    });
    const holding: [ReadableBlock, number[]][] = [];
    termsByBlock.forEach((held, number) => {
      const block = reader.block(number);
      if (filter.admits(block)) holding.push([this.#readable(block, false), held]);
    });
    return { count: reader.count, holding };
  }

  #mayHold(segment: Segment, formulas: IndexFilter['literals'][]): boolean[] {
    const [summary, salt] = [this.#page(segment.summary), saltOf(segment.facts)];
    return formulas.map((formula) => satisfies(formula, (literal) => summaryMayHold(summary, salt, literal)));
  }

  #page(page: Page): Int32Array {
    const words = this.#shared.store.read(page);
    if (!words) throw new IndexLost();
    return words;
  }

  #readable(block: Block, copies: boolean): ReadableBlock {
    const { start, end, oldest, newest, traits, textStart, textEnd } = block;
    return {
      start,
      end,
      oldest,
      newest,
      traits,
      textBytes: textEnd - textStart,
      read: () => this.#read(block, copies),
    };
  }

  #read(block: Block, copies: boolean): Passage[] {
    const { end, until, transcript } = this.scoped;
    const withSteps = this.helper || this.#shared.scope.helpers;
    try {
      const from = copies ? 0 : (this.#ownStart ??= this.#findOwnStart());
      if (block.end <= from || block.start >= end) return [];
      if (this.#index.file.size < block.end) throw new IndexLost();
      return this.#parse(block.start, block.end, block.reach).filter(
        ({ start, time, helper }) => start >= from && start < end && time <= until && (withSteps || helper !== 'step'),
      );
    } catch (error) {
      if (!isSystemError(error)) throw error;
      this.#shared.unreadable.add(transcript.path);
      return [];
    }
  }

  #parse(start: number, end: number, reach?: number): Passage[] {
    makeRoomToParse(end - start);
    return [
      ...new PassageReader(this.#index.file, this.engine, start, end, {
        reach,
        archive: this.#shared.store.archive,
      }).batches(),
    ].flat();
  }

  /** Where its own records start, if those before are copies. A file that was asked for by name is searched whole. */
  #findOwnStart(): number {
    const { transcript } = this.scoped;
    const { scope, all, store, listing } = this.#shared;
    const parent = scope.file === undefined && transcript.header?.copyOf;
    const isCovered = parent && (this.helper || all.some(({ scoped }) => scoped.transcript.id === parent));
    return isCovered ? store.copiedBytes(transcript, listing) : 0;
  }

  #latestCompaction(): CompactionPosition | undefined {
    const { end, until } = this.scoped;
    const marks = this.segments.map(({ facts }) => facts.compaction);
    return marks.findLast((mark) => mark && mark.start < end && mark.time <= until);
  }
}
