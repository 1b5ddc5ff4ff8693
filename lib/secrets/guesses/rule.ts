import type { Span } from '../../protocol/spans.js';

/** Finds secrets that have no recognisable format, by the label in front of them. */
export interface Rule {
  /** A global pattern for the label. It reads only a bounded stretch of text, so that a search stays linear. */
  label: RegExp;
  /** A quicker test: the rule is skipped for text that does not match it. */
  precheck?: RegExp;
  /** Returns the secrets, in order, that follow a label which ends at `start`. */
  secrets: (text: string, start: number, label: RegExpExecArray) => Span[];
}

export function applyRule({ label, precheck, secrets }: Rule, text: string, spans: Span[]): void {
  if (precheck?.test(text) === false) return;
  label.lastIndex = 0;
  for (let match; (match = label.exec(text));) {
    for (const { start, end } of secrets(text, label.lastIndex, match)) {
      spans.push({ start, end });
      label.lastIndex = end;
    }
  }
}
