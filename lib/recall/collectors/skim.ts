// Estimates from a block's text how well its passages would rank, in a small part of the time that ranking takes.
// A set of terms is an integer with a bit for each, since a question has fewer than 32.
import { type IndexedPassage, passagesIn } from '../index/block-text.js';
import { encodeText } from '../index/grams.js';
import { type Source, weighSource } from '../ranking/intent.js';
import type { Question } from '../ranking/question.js';

/** Terms are near each other when they lie in the same stretch of this length, or in two adjacent ones. */
const STRETCH_BYTES = 200;
/** The share of its weight that a term earns when it is only in the call, or elsewhere in the passage or the block. */
const CREDIT = { call: 0.9, elsewhere: 0.35 };
/** A shorter term lies inside many unrelated words, so it counts only at the start of one. */
const DISTINCTIVE_BYTES = 5;
const CALL_BYTES = 300;

export interface SkimmedPassage {
  source: Source;
  terms: number;
  callTerms: number;
  /** The sets of terms that lie near each other, without those that add nothing to the set before. */
  groups: number[];
}

export class Skimmer {
  readonly #question: Question;
  readonly #spellings: string[][];

  constructor(question: Question) {
    this.#question = question;
    this.#spellings = question.terms.map(({ spellings }) =>
      spellings.map((spelling) => encodeText(spelling).toString('latin1')),
    );
  }

  /** Looks only for the `wanted` terms. */
  skim(blockText: Buffer, wanted: number): SkimmedPassage[] {
    return passagesIn(blockText).map((passage) => this.#skimPassage(passage, wanted));
  }

  /** The score of the best group of terms in a block. */
  score(passages: SkimmedPassage[], weights: number[]): number {
    const weigh = (terms: number): number => weighTerms(terms, weights);
    const inBlock = passages.reduce((all, { terms }) => all | terms, 0);
    let best = 0;
    for (const { source, callTerms, groups } of passages) {
      for (const group of groups) {
        const context =
          CREDIT.call * weigh(callTerms & ~group) + CREDIT.elsewhere * weigh(inBlock & ~(group | callTerms));
        best = Math.max(best, weighSource(source, this.#question.intents) * (weigh(group) + context));
      }
    }
    return best;
  }

  #skimPassage({ source, text, call }: IndexedPassage, wanted: number): SkimmedPassage {
    const stretches: number[] = Array(Math.floor(text.length / STRETCH_BYTES) + 2).fill(0);
    let [terms, callTerms] = [0, 0];
    for (let term = 0; wanted >> term !== 0; term++) {
      if (!hasTerm(wanted, term)) continue;
      for (const spelling of this.#spellings[term]!) {
        if (find(spelling, call.slice(0, CALL_BYTES), 0) >= 0) callTerms |= 1 << term;
        for (let at = find(spelling, text, 0); at >= 0;) {
          const stretch = Math.floor(at / STRETCH_BYTES);
          stretches[stretch]! |= 1 << term;
          terms |= 1 << term;
          at = find(spelling, text, (stretch + 1) * STRETCH_BYTES);
        }
      }
    }
    const groups: number[] = [stretches[0]! | stretches[1]!];
    for (let at = 2; at < stretches.length; at++) {
      const group = stretches[at - 1]! | stretches[at]!;
      if ((group & ~groups.at(-1)!) !== 0) groups.push(group);
    }
    return { source, terms, callTerms, groups };
  }
}

export function hasTerm(terms: number, term: number): boolean {
  return ((terms >> term) & 1) === 1;
}

export function weighTerms(terms: number, weights: number[]): number {
  let sum = 0;
  for (let term = 0; terms >> term !== 0; term++) if (hasTerm(terms, term)) sum += weights[term]!;
  return sum;
}

function find(spelling: string, text: string, from: number): number {
  let at = text.indexOf(spelling, from);
  if (spelling.length >= DISTINCTIVE_BYTES) return at;
  while (at > 0 && text[at - 1]! >= 'a' && text[at - 1]! <= 'z') at = text.indexOf(spelling, at + 1);
  return at;
}
