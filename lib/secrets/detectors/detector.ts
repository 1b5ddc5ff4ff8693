import type { Span } from '../../protocol/spans.js';

/** Knows one family of secrets. Both methods take time in step with the text. */
export interface Detector {
  /** Adds what it finds to `spans`, in any order. */
  find(text: string, spans: Span[]): void;
  /**
   * For text that is still being written: where the first secret starts that more text could make or lengthen, or
   * else the text's length. What lies before `from` is only context.
   */
  undecided(text: string, from: number): number;
}

/** Where the run of `characters` (a sticky pattern ending in `*`) that starts at `start` ends. */
export function endOfRun(text: string, start: number, characters: RegExp): number {
  characters.lastIndex = start;
  return characters.test(text) ? characters.lastIndex : start;
}
