// Brings indexes up to date. A little is indexed on the search thread, and more on threads of its own.
import { setImmediate, setTimeout } from 'node:timers/promises';
import type { Progress } from '../../protocol/frames.js';
import { isCompressed } from '../../transcripts/file.js';
import type { Steps } from '../../transcripts/pace.js';
import { IndexLost, isSystemError } from './errors.js';
import type { IndexedTranscript } from './indexed-transcript.js';
import { buildSegment, type BuiltSegment, type Segment, SEGMENT_BYTES } from './segment.js';
import type { IndexStore } from './store.js';
import type { BuildRequest } from './threads.js';

/** How many files, and how many segments of each, are built at once. It is enough to keep every thread busy. */
const IN_FLIGHT = 6;
const PROGRESS_INTERVAL_MS = 150;
/** The text of a larger search would not fit in the cache, and would only push out what is of use. */
const TRANSCRIPT_BYTES_PER_CACHED_BYTE = 5;
/** The share of the cache that `loadText` fills. */
const TEXT_SHARE = 0.8;

/** It is given a function, because adding up the progress of thousands of files takes time. */
export type ProgressListener = (measure: () => Progress) => void;

export interface IndexerOptions {
  segmentBytes?: number;
  /** Builds a segment on another thread. */
  delegate?: (request: BuildRequest) => Promise<BuiltSegment>;
}

export class Indexer {
  readonly #store: IndexStore;
  readonly #segmentBytes: number;
  readonly #delegate: IndexerOptions['delegate'];
  /** The indexes that other threads are extending. Each promise settles when they stop, and never rejects. */
  readonly #delegated = new Map<IndexedTranscript, Promise<void>>();
  #isClosed = false;
  #hasBuilt = false;

  constructor(store: IndexStore, { segmentBytes = SEGMENT_BYTES, delegate }: IndexerOptions) {
    this.#store = store;
    this.#segmentBytes = segmentBytes;
    this.#delegate = delegate;
  }

  /** Gives the segments of each transcript that could be read to its end. Progress is in bytes. */
  *complete(indexes: IndexedTranscript[], report: ProgressListener): Steps<Map<IndexedTranscript, readonly Segment[]>> {
    const behind = indexes.filter((index) => missingBytes([index]) > 0);
    const total = missingBytes(behind);
    const reportProgress = (): void => report(() => ({ done: Math.max(0, total - missingBytes(behind)), total }));
    const withText = this.#textFits(indexes);
    // Each thread would have to unpack a compressed file again.
    const toDelegate =
      total > this.#segmentBytes && this.#delegate ? behind.filter(({ path }) => !isCompressed(path)) : [];
    if (toDelegate.length > 0) yield* this.#delegateAll(toDelegate, withText, reportProgress);

    // What the threads failed to build is built here, where an error says why.
    const completed = new Map<IndexedTranscript, readonly Segment[]>();
    for (const index of indexes) {
      try {
        while (index.indexedBytes < index.size) {
          const delegated = this.#delegated.get(index);
          if (!delegated) this.#append(index, this.#build(index), withText);
          reportProgress();
          yield delegated;
        }
        completed.set(index, index.segments);
      } catch (error) {
        if (!isSystemError(error)) throw error;
      }
    }
    return completed;
  }

  /** Builds the latest segments again if their text is not in the cache, as after a restart. */
  *loadText(indexes: IndexedTranscript[]): Steps<void> {
    if (!this.#delegate || !this.#textFits(indexes)) return;
    const { cache } = this.#store;
    let room = TEXT_SHARE * cache.capacity;
    for (const { path, vendor, size, segments } of indexes.toReversed()) {
      if (size < this.#segmentBytes || isCompressed(path)) continue;
      for (const segment of segments.toReversed()) {
        const { start, end, textBytes, checksum } = segment.facts;
        if ((room -= textBytes) < 0) return;
        if (cache.get(segment)) continue;
        yield this.#delegate({ path, vendor, range: { start, end }, withText: true }).then(({ facts, text }) => {
          // Later records can withdraw a passage, and the blocks then lie elsewhere in the text.
          if (text?.length === textBytes && facts.checksum === checksum) cache.set(segment, text);
        });
      }
    }
  }

  /** Whatever the threads deliver from now on is dropped. */
  close(): void {
    this.#isClosed = true;
  }

  *#delegateAll(waiting: IndexedTranscript[], withText: boolean, reportProgress: () => void): Steps<void> {
    let running: IndexedTranscript[] = [];
    while (waiting.length > 0 || running.length > 0) {
      for (const index of waiting.splice(0, IN_FLIGHT - running.length)) {
        running.push(index);
        if (this.#delegated.has(index)) continue;
        const extending = this.#extend(index, withText).catch(() => {});
        this.#delegated.set(
          index,
          extending.then(() => void this.#delegated.delete(index)),
        );
      }
      yield Promise.race([...running.map((index) => this.#delegated.get(index)), setTimeout(PROGRESS_INTERVAL_MS)]);
      running = running.filter((index) => this.#delegated.has(index));
      reportProgress();
    }
  }

  async #extend(index: IndexedTranscript, withText: boolean): Promise<void> {
    const { path, vendor, resets } = index;
    const pending: Promise<BuiltSegment | undefined>[] = [];
    for (let next = index.indexedBytes; next < index.size || pending.length > 0;) {
      while (next < index.size && pending.length < IN_FLIGHT) {
        const range = index.rangeFrom(next, this.#segmentBytes);
        // One segment is built here while the threads start. That compiles the parser, which searches need too.
        const building = this.#hasBuilt
          ? this.#delegate!({ path, vendor, range, withText })
          : setImmediate().then(() => this.#build(index));
        this.#hasBuilt = true;
        pending.push(building.catch(() => undefined));
        next = range.end;
      }
      const built = await pending.shift();
      if (!built || this.#isClosed || index.resets !== resets || !this.#append(index, built, withText)) return;
    }
  }

  #build(index: IndexedTranscript): BuiltSegment {
    if (index.file.size < index.size) throw new IndexLost();
    const range = index.rangeFrom(index.indexedBytes, this.#segmentBytes);
    return buildSegment(index.file, index.vendor, range, this.#store);
  }

  #append(index: IndexedTranscript, built: BuiltSegment, withText: boolean): boolean {
    const segment = index.append(built);
    if (segment && withText && built.text?.length) this.#store.cache.set(segment, built.text);
    return segment !== undefined;
  }

  #textFits(indexes: IndexedTranscript[]): boolean {
    const bytes = indexes.reduce((sum, { size }) => sum + size, 0);
    return bytes <= TRANSCRIPT_BYTES_PER_CACHED_BYTE * this.#store.cache.capacity;
  }
}

function missingBytes(indexes: IndexedTranscript[]): number {
  return indexes.reduce((sum, { size, indexedBytes }) => sum + size - indexedBytes, 0);
}
