import type { Span } from '../../protocol/spans.js';
import { codeAt, type Detector } from './detector.js';

const GRAM = 4;
const MAX_STRIDE = 16;
const HASH_BITS = 16;

/**
 * Finds any of a set of strings, in a time that hardly depends on how many there are. It hashes one short n-gram at
 * every `stride` characters. The stride is small enough that every occurrence of a string contains a hashed n-gram.
 */
export class Literals implements Detector {
  readonly #gram: number;
  readonly #stride: number;
  readonly #known = new Uint8Array(1 << HASH_BITS);
  readonly #byGram = new Map<number, { literal: string; offset: number }[]>();
  readonly #byInitial = new Map<string, string[]>();

  /** No literal may be empty. */
  constructor(literals: string[]) {
    const shortest = literals.reduce((least, { length }) => Math.min(least, length), Infinity);
    this.#gram = Math.min(GRAM, shortest);
    this.#stride = Math.min(MAX_STRIDE, shortest - this.#gram + 1);
    for (const literal of new Set(literals)) {
      append(this.#byInitial, literal[0]!, literal);
      for (let offset = 0; offset < this.#stride; offset++) {
        const hash = hashGram(literal, offset, this.#gram);
        this.#known[hash] = 1;
        append(this.#byGram, hash, { literal, offset });
      }
    }
  }

  find(text: string, spans: Span[]): void {
    const gram = this.#gram;
    const stride = this.#stride;
    const known = this.#known;
    for (let at = 0, last = text.length - gram; at <= last; at += stride) {
      const hash = hashGram(text, at, gram);
      if (known[hash] === 0) continue;
      for (const { literal, offset } of this.#byGram.get(hash)!) {
        const start = at - offset;
        const end = start + literal.length;
        if (start >= 0 && text.slice(start, end) === literal) spans.push({ start, end });
      }
    }
  }

  undecided(text: string, from: number): number {
    for (let start = from; start < text.length; start++) {
      for (const literal of this.#byInitial.get(text[start]!) ?? []) {
        if (literal.length > text.length - start && literal.startsWith(text.slice(start))) return start;
      }
    }
    return text.length;
  }
}

function hashGram(text: string, start: number, length: number): number {
  let hash = 0;
  for (let at = start; at < start + length; at++) hash = (hash << 7) ^ codeAt(text, at);
  return Math.imul(hash, 0x9e3779b1) >>> (32 - HASH_BITS);
}

function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
