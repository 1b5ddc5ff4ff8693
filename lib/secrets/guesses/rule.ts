import type { Span } from '../../protocol/spans.js';

/** A kind of secret that has no shape of its own, and is guessed from the label in front of it. */
export interface Rule {
  /** A global pattern for the label. It reads only a bounded stretch of text, so that a search stays linear. */
  label: RegExp;
  /** A quicker test: the rule is skipped for text that does not match it. */
  cue?: RegExp;
  /** The secrets after a label that ends at `start`, in order. */
  secrets: (text: string, start: number, label: RegExpExecArray) => Span[];
}

export function applyRule({ label, cue, secrets }: Rule, text: string, spans: Span[]): void {
  if (cue?.test(text) === false) return;
  label.lastIndex = 0;
  for (let match; (match = label.exec(text));) {
    for (const { start, end } of secrets(text, label.lastIndex, match)) {
      spans.push({ start, end });
      label.lastIndex = end;
    }
  }
}
