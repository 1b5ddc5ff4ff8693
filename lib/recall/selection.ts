// Which passages a search wants: those that pass its filters, each once, and that its matcher accepts.
import type { Query } from '../protocol/query.js';
import { fold } from '../protocol/terms.js';
import type { Scrubber } from '../secrets/scrubber.js';
import { toolNames } from '../transcripts/calls.js';
import { touchesPath } from '../transcripts/effects.js';
import type { Call, Passage } from '../transcripts/passage.js';
import { ALWAYS, type Formula } from './formula.js';
import { hashOf } from './hash.js';
import type { Block } from './index/blocks.js';
import { type IndexFilter, indexFilter } from './index/filter.js';
import type { Matcher } from './matchers/matcher.js';
import { type Scrubbed, scrubPassage } from './scrubbed.js';
import type { Found, Section, Source } from './sources/source.js';

const COPY_CHARACTERS = 64;

export interface Match extends Found {
  scrubbed: Scrubbed;
}

/** An instance remembers which passages it has accepted, so it serves only one pass over the sources. */
export class Selection {
  readonly filter: IndexFilter;
  readonly #query: Query;
  readonly #matcher: Matcher;
  readonly #scrubber: Scrubber;
  readonly #withSilent: boolean;
  readonly #seen = new Set<string>();
  readonly #helperTexts = { answers: new Set<string>(), replies: new Set<string>() };

  /** With `withSilent`, it also accepts the empty output of a command that went well, which is no use as a hit. */
  constructor(query: Query, matcher: Matcher, scrubber: Scrubber, withSilent = false) {
    this.#withSilent = withSilent;
    this.filter = indexFilter(query, { all: [matcher.literals, pathLiterals(query.path)] });
    this.#query = query;
    this.#matcher = matcher;
    this.#scrubber = scrubber;
  }

  /** The matches in a block, copies included. */
  read(source: Source, section: Section, block: Block): Match[] {
    if (this.#query.compacted && !source.isCompacted({ time: block.oldest, start: block.start })) return [];
    return section
      .read(block)
      .filter((passage) => this.#passes(source, passage) && (this.#withSilent || !isSilent(passage)))
      .map((passage) => ({ source, passage, scrubbed: scrubPassage(passage, this.#scrubber) }))
      .filter(({ scrubbed, passage }) => this.#matcher.matches(scrubbed, passage));
  }

  /** False for a copy of an accepted passage. A helper's last reply is a copy of the answer that its parent got. */
  isNew({ source, passage: { key, kind, helper }, scrubbed: { text } }: Match): boolean {
    // A slice would keep the whole text in memory.
    const name = `${key} ${hashOf(text.slice(0, COPY_CHARACTERS))}`;
    if (this.#seen.has(name)) return false;
    this.#seen.add(name);
    if (helper !== 'answer' && !(kind === 'reply' && (source.helper || helper))) return true;
    const { answers, replies } = this.#helperTexts;
    const [same, other] = helper === 'answer' ? [answers, replies] : [replies, answers];
    if (other.has(text.trim())) return false;
    same.add(text.trim());
    return true;
  }

  #passes(source: Source, passage: Passage): boolean {
    const { kinds, tool, failed, compacted, path, since, until } = this.#query;
    const { time, kind, call } = passage;
    if (time < since || time > until || (kinds && !kinds.includes(kind)) || (failed && !passage.failed)) return false;
    if (tool && !(call && toolNames(call).includes(tool))) return false;
    if (path && !(call && touchesPath(call, path) && !isPartOfSecret(path, call, this.#scrubber))) return false;
    return !compacted || source.isCompacted(passage);
  }
}

export function isSilent({ text, failed }: Passage): boolean {
  return !failed && !/\S/.test(text);
}

/** A call that touches a file holds the last part of its path. */
function pathLiterals(path: string | undefined): Formula<string> {
  const name = path?.split('/').findLast((part) => !/^\.{0,2}$/.test(part));
  return name && !path!.endsWith('..')
    ? { any: ['NFC', 'NFD'].map((form) => ({ leaf: fold(name.normalize(form)) })) }
    : ALWAYS;
}

/** A call's paths come from its raw text, and asking for one must not confirm a guess at a secret. */
function isPartOfSecret(path: string, { text, folder = '' }: Call, scrubber: Scrubber): boolean {
  const raw = `${text}\n${folder}`;
  const [whole, shown] = [raw.normalize(), scrubber.scrub(raw).normalize()];
  return path
    .normalize()
    .split('/')
    .some((part) => whole.includes(part) && !shown.includes(part));
}
