// Gives a search's matches in order of time. Everything that may hold one waits in a queue, under the first place
// that a passage in it could have. The head is opened into smaller parts, so nothing is read before it is needed.
import TinyQueue from 'tinyqueue';
import type { Outline } from './index/filter.js';
import type { Match, Selection } from './selection.js';
import type { Found, Section, Source } from './sources/source.js';
import type { Steps } from '../transcripts/pace.js';

export type Order = 'newest' | 'oldest';

interface Place {
  source: Source;
  time: number;
  start: number;
  index: number;
}

type Entry = Place & ({ match: Match } | { open(): Entry[] });

export interface ScanOptions {
  order?: Order;
  /** Give a record once for each copy of it. */
  copies?: boolean;
  /** Nothing more is wanted from a source for which this holds. */
  isDone?: (source: Source) => boolean;
}

/** Stops when `visit` returns false. */
export function* scan(
  sources: Source[],
  selection: Selection,
  visit: (match: Match) => boolean,
  { order = 'newest', copies = false, isDone }: ScanOptions = {},
): Steps<void> {
  const part = (source: Source, { start, end, oldest, newest }: Outline, open: () => Entry[]): Entry =>
    order === 'newest'
      ? { source, time: newest, start: end - 1, index: Infinity, open }
      : { source, time: oldest, start, index: -1, open };
  const blocksOf = (source: Source, section: Section): Entry[] =>
    section
      .blocks()
      .map(({ block }) =>
        part(source, block, () =>
          selection.read(source, section, block).map((match) => ({ ...placeOf(match), match })),
        ),
      );
  const sections = sources.flatMap((source) =>
    source.sections(selection.filter, copies).map((section) => part(source, section, () => blocksOf(source, section))),
  );
  const queue = new TinyQueue<Entry>(sections, (a, b) => comparePlaces(order, a, b));
  for (let entry; (entry = queue.pop());) {
    if (isDone?.(entry.source)) continue;
    if ('open' in entry) for (const inner of entry.open()) queue.push(inner);
    else if ((copies || selection.isNew(entry.match)) && !visit(entry.match)) return;
    yield;
  }
}

export function comesBefore(order: Order, one: Found, other: Found): boolean {
  return comparePlaces(order, placeOf(one), placeOf(other)) < 0;
}

function placeOf({ source, passage: { time, start, index } }: Found): Place {
  return { source, time, start, index };
}

function comparePlaces(order: Order, a: Place, b: Place): number {
  const age = a.time - b.time || a.source.rank - b.source.rank || a.start - b.start || a.index - b.index || 0;
  return order === 'oldest' ? age : -age;
}
