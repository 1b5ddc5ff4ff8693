import fs from 'node:fs';
import { crc32 } from 'node:zlib';

/** Some words of an index file. One that could not be written has no `file`, and keeps its `words`. */
export interface Page {
  file?: string;
  position: number;
  bytes: number;
  checksum: number;
  words?: Int32Array;
}

/**
 * Keeps pages in memory until it is full, and reads the others each time. They lie in one allocation, which costs
 * only what is used of it, and which the system gets back whole.
 */
export class PageCache {
  readonly #arena: Int32Array;
  #held: Page[] = [];
  #used = 0;
  #scratch = new Int32Array(0);
  /** In this search: how many bytes were found here, and whether a page had no room. */
  #found = 0;
  #overflowed = false;

  constructor(budget: number) {
    this.#arena = new Int32Array(budget / 4);
  }

  /** Starts afresh only if it is full of pages that searches no longer want. A larger search keeps what fits. */
  beginSearch(): void {
    if (this.#overflowed && this.#found < this.#arena.byteLength / 8) {
      for (const page of this.#held) page.words = undefined;
      this.#held = [];
      this.#used = 0;
    }
    this.#found = 0;
    this.#overflowed = false;
  }

  /** The words are good until the next read. Undefined if the file was deleted or damaged. */
  read(page: Page): Int32Array | undefined {
    const end = this.#used + page.bytes / 4;
    if (page.file && !page.words) {
      if (end > this.#arena.length) {
        this.#overflowed = true;
        return load(page, page.file, this.#borrow(page.bytes));
      }
      page.words = load(page, page.file, this.#arena.subarray(this.#used, end));
      this.#held.push(page);
      this.#used = end;
    }
    this.#found += page.bytes;
    return page.words;
  }

  #borrow(bytes: number): Int32Array {
    if (this.#scratch.byteLength < bytes) this.#scratch = new Int32Array(bytes / 2);
    return this.#scratch.subarray(0, bytes / 4);
  }
}

function load(page: Page, file: string, words: Int32Array): Int32Array | undefined {
  try {
    const descriptor = fs.openSync(file, 'r');
    try {
      const length = fs.readSync(descriptor, words, 0, page.bytes, page.position);
      return length === page.bytes && crc32(words) === page.checksum ? words : undefined;
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
}
