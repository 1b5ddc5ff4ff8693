import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { statOf, type Transcript } from '../../transcripts/catalog.js';
import { type Assistant, Builder } from './builder.js';
import { readIndexFile, removeIndexFile } from './index-file.js';
import { PageCache } from './pages.js';
import { Readings } from './readings.js';
import { SEGMENT_BYTES } from './segment.js';
import { Skims } from './skims.js';
import { TranscriptIndex } from './transcript-index.js';

const MiB = 1024 * 1024;
const MAX_OPEN_FILES = 32;
const READING_CHARACTERS = 4 * MiB;

export interface LibraryOptions {
  directory: string;
  edition: string;
  segmentBytes?: number;
  /** For each of the two kinds of page. */
  budget?: number;
  skimBudget?: number;
  assistant?: Assistant;
}

/** The indexes of all transcripts, and the memory and open files that they share. */
export class Library {
  readonly summaries: PageCache;
  readonly blocks: PageCache;
  readonly skims: Skims;
  readonly readings = new Readings(READING_CHARACTERS);
  readonly builder: Builder;
  readonly segmentBytes: number;

  readonly #directory: string;
  readonly #edition: string;
  readonly #indexes = new Map<string, TranscriptIndex>();
  /** In order of use. */
  readonly #open = new Set<TranscriptIndex>();

  constructor(options: LibraryOptions) {
    const { directory, edition, segmentBytes = SEGMENT_BYTES, budget = 48 * MiB, skimBudget = 120 * MiB } = options;
    this.#directory = directory;
    this.#edition = edition;
    this.segmentBytes = segmentBytes;
    this.summaries = new PageCache(budget);
    this.blocks = new PageCache(budget);
    this.skims = new Skims(skimBudget);
    this.builder = new Builder(segmentBytes, this.skims, options.assistant);
  }

  beginSearch(indexes: TranscriptIndex[]): void {
    const bytes = indexes.reduce((sum, { size }) => sum + size, 0);
    this.skims.beginSearch(indexes[0], bytes);
    this.builder.forget();
    this.summaries.beginSearch();
    this.blocks.beginSearch();
  }

  indexOf(transcript: Transcript): TranscriptIndex {
    // A file that is searched by its path may be taken for the other vendor's, and then reads differently.
    const key = `${transcript.vendor} ${transcript.path}`;
    let index = this.#indexes.get(key);
    if (!index) {
      const name = createHash('sha256').update(key).digest('hex').slice(0, 32);
      index = new TranscriptIndex(transcript, path.join(this.#directory, name), this.#edition, (opened) =>
        this.#admit(opened),
      );
      this.#indexes.set(key, index);
    }
    return index;
  }

  /** Removes the indexes of transcripts that are gone, and those of other editions. */
  sweep(): void {
    for (const [key, index] of this.#indexes) {
      if (statOf(index.path)) continue;
      index.close();
      this.#indexes.delete(key);
    }
    for (const name of statOf(this.#directory)?.isDirectory() ? fs.readdirSync(this.#directory) : []) {
      const file = path.join(this.#directory, name);
      const { subject } = readIndexFile(file);
      if (subject?.edition !== this.#edition || !statOf(subject.path)) removeIndexFile(file);
    }
  }

  verify(): void {
    for (const index of this.#indexes.values()) {
      try {
        index.verify();
      } catch {
        // The next search names a file that cannot be read.
      }
    }
  }

  close(): void {
    for (const index of this.#open) index.close();
    this.#open.clear();
  }

  #admit(index: TranscriptIndex): void {
    this.#open.delete(index);
    this.#open.add(index);
    if (this.#open.size <= MAX_OPEN_FILES) return;
    const [oldest] = this.#open;
    this.#open.delete(oldest!);
    oldest!.close();
  }
}
