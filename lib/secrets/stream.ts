import type { Span } from '../protocol/spans.js';
import { redact } from './redact.js';
import type { Scrubber } from './scrubber.js';

/** Whether a token starts a word, or base64 is wrapped, depends on the text just before it. */
const CONTEXT_CHARACTERS = 200;
/** Held text up to this length is looked at on every push. */
const ALWAYS_RESCANNED = 512;
/** Longer held text is looked at once it has grown by this share, which keeps the whole cost linear. */
const RESCAN_GROWTH = 1 / 16;

/** Masks certain secrets in text that arrives in pieces. It holds back only what the next piece could make one. */
export class ScrubStream {
  readonly #scrubber: Scrubber;
  /** The end of what was let out, unscrubbed. */
  #context = '';
  #held = '';
  #rescanAt = 0;

  constructor(scrubber: Scrubber) {
    this.#scrubber = scrubber.withoutGuesses();
  }

  /** Returns what can be shown now, which may be nothing. */
  push(chunk: string): string {
    this.#held += chunk;
    if (this.#held.length < this.#rescanAt) return '';
    const text = this.#context + this.#held;
    const from = this.#context.length;
    const spans = this.#scrubber.find(text);
    const cut = this.#safeCut(text, from, spans);
    this.#context = text.slice(Math.max(0, cut - CONTEXT_CHARACTERS), cut);
    this.#held = text.slice(cut);
    this.#rescanAt = this.#held.length > ALWAYS_RESCANNED ? this.#held.length * (1 + RESCAN_GROWTH) : 0;
    const settled = spans.filter(({ end }) => end <= cut);
    return redact(text.slice(0, cut), settled, from);
  }

  /** Ends the text and returns the rest of it. The stream can then take another. */
  flush(): string {
    const text = this.#context + this.#held;
    const rest = redact(text, this.#scrubber.find(text), this.#context.length);
    this.#context = this.#held = '';
    this.#rescanAt = 0;
    return rest;
  }

  #safeCut(text: string, from: number, spans: Span[]): number {
    // What follows the last secret is also judged on its own, as the scrubber will.
    const tail = spans.at(-1)?.end ?? 0;
    let cut = this.#scrubber.undecided(text, from);
    if (tail > 0) cut = Math.min(cut, tail + this.#scrubber.undecided(text.slice(tail), Math.max(0, from - tail)));
    // A secret waits for the character after it, so that two which touch get one marker.
    const straddling = spans.find(({ start, end }) => start < cut && cut <= end);
    return Math.max(from, straddling?.start ?? cut);
  }
}
