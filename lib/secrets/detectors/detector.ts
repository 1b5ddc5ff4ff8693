import type { Span } from '../../protocol/spans.js';

/** Finds one kind of secret. Both methods take time linear in the length of the text. */
export interface Detector {
  /** Adds what it finds to `spans`, in any order. */
  find(text: string, spans: Span[]): void;
  /**
   * For streaming text: returns the first index where more text could complete or extend a secret, or the text's length
   * if there is none. The text before `from` is only context.
   */
  undecided(text: string, from: number): number;
}

/**
 * Use this in a loop over a text. V8 stores strings in many forms, and once `text.charCodeAt` has met several of them,
 * V8 looks the method up again at each call.
 */
export function codeAt(text: string, at: number): number {
  return String.prototype.charCodeAt.call(text, at);
}

/** Returns the end of the run of `characters` at `start`. The pattern must be sticky and end in `*`. */
export function endOfRun(text: string, start: number, characters: RegExp): number {
  characters.lastIndex = start;
  return characters.test(text) ? characters.lastIndex : start;
}
