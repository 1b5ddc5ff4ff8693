// A conversation on one page, made without a model. Every line ends with the id of the passage that it comes from.
import { Activity, type DigestPassage } from './digest/activity.js';
import { fitSections } from './digest/layout.js';
import { commandsSection, failuresSection, filesSection, planSection, requestsSection } from './digest/sections.js';

const DIGEST_CHARACTERS = 6000;

interface DigestOptions {
  maxChars?: number;
  /** Give only the failures. */
  failed?: boolean;
}

/** Text is scrubbed before it is compared, counted or cut, so the page tells nothing of a secret. */
export class Digest {
  readonly #activity: Activity;
  readonly #options: DigestOptions;

  constructor(scrub: (text: string) => string, options: DigestOptions = {}) {
    this.#activity = new Activity(scrub);
    this.#options = options;
  }

  /** Passages may come in any order. */
  add(entry: DigestPassage): void {
    this.#activity.add(entry);
  }

  /** Returns an empty string if nothing has happened. */
  compose(): string {
    const { maxChars = DIGEST_CHARACTERS, failed } = this.#options;
    const activity = this.#activity;
    const runs = activity.runs();
    const sections = failed
      ? [failuresSection(runs)]
      : [
          requestsSection(activity.requests()),
          filesSection(runs),
          commandsSection(runs),
          failuresSection(runs),
          planSection(activity.plan()),
        ];
    return fitSections(sections, Math.min(maxChars, DIGEST_CHARACTERS)).toWellFormed();
  }
}
