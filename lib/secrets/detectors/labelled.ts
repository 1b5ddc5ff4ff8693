import type { Span } from '../../protocol/spans.js';
import { endOfRun, type Detector } from './detector.js';

/** A kind of secret that has no shape of its own, and is known by the label in front of it. */
export interface Label {
  /** A global pattern that ends where the value starts, and reads at most `LONGEST_LABEL` characters. */
  lead: RegExp;
  /** Text without this holds no lead, which is quicker to tell. */
  cue?: RegExp;
  /** The characters of the value: a sticky pattern ending in `*`. */
  characters(lead: RegExpExecArray): RegExp;
  /** How much of the value is secret, if any. */
  secretLength(value: string, lead: RegExpExecArray): number;
}

export const LONGEST_LABEL = 200;
/** A value is judged by its start, so that a line full of labels is not read again for each. */
const JUDGED = 256;

export function labelled(label: Label): Detector {
  /** The next lead at or after `from`, and its value as far as it is judged. */
  function next(text: string, from: number): (Span & { lead: RegExpExecArray }) | undefined {
    label.lead.lastIndex = from;
    const lead = label.lead.exec(text);
    if (!lead) return undefined;
    const start = label.lead.lastIndex;
    return { lead, start, end: start + endOfRun(text.slice(start, start + JUDGED), 0, label.characters(lead)) };
  }

  function secretEnd(text: string, { lead, start, end }: Span & { lead: RegExpExecArray }): number {
    const length = label.secretLength(text.slice(start, end), lead);
    return length === JUDGED ? endOfRun(text, end, label.characters(lead)) : start + length;
  }

  return {
    find(text, spans) {
      if (label.cue?.test(text) === false) return;
      for (let value, at = 0; (value = next(text, at));) {
        at = secretEnd(text, value);
        if (at > value.start) spans.push({ start: value.start, end: at });
      }
    },

    undecided(text) {
      for (let value, at = 0; (value = next(text, at));) {
        at = secretEnd(text, value);
        const reached = Math.max(at, value.end);
        // A backslash at the very end may yet turn out to be part of the value.
        if (reached + (text[reached] === '\\' ? 1 : 0) === text.length) return value.start;
      }
      return text.length;
    },
  };
}
