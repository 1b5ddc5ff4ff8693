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

/** Keeps pages in memory up to a budget, and reads the others each time. */
export class PageCache {
  /** In order of use, each with the search that last used it. */
  readonly #held = new Map<Page, number>();
  #free: number;
  #search = 0;
  #scratch = new Int32Array(0);

  constructor(budget: number) {
    this.#free = budget;
  }

  beginSearch(): void {
    this.#search++;
  }

  /** The words are good until the next read. Undefined if the file was deleted or damaged. */
  read(page: Page): Int32Array | undefined {
    if (!page.file) return page.words;
    const held = this.#held.delete(page);
    const words =
      page.words ?? load(page, page.file, this.#makeRoom(page.bytes) ? undefined : this.#borrow(page.bytes));
    if (!words || words.buffer === this.#scratch.buffer) return words;
    if (!held) this.#free -= page.bytes;
    this.#held.set(page, this.#search);
    return (page.words = words);
  }

  /** A search that is larger than the budget never pushes out its own pages, or no repeat of it would find any. */
  #makeRoom(bytes: number): boolean {
    if (this.#free >= bytes) return true;
    for (const [page, search] of this.#held) {
      if (this.#free >= bytes || search === this.#search) break;
      this.#held.delete(page);
      this.#free += page.bytes;
      page.words = undefined;
    }
    return this.#free >= bytes;
  }

  #borrow(bytes: number): Int32Array {
    if (this.#scratch.byteLength < bytes) this.#scratch = new Int32Array(bytes / 2);
    return this.#scratch.subarray(0, bytes / 4);
  }
}

function load(page: Page, file: string, words: Int32Array = new Int32Array(page.bytes / 4)): Int32Array | undefined {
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
