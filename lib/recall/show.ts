import { OctError } from '../protocol/errors.js';
import { LIMITS } from '../protocol/limits.js';
import { type Hit, RECALL_DEFAULTS, RECALL_LIMITS, type ShowRequest, type ShowResult } from '../protocol/recall.js';
import type { Scrubber } from '../secrets/scrubber.js';
import { Excerpt } from '../transcripts/excerpt.js';
import type { Passage } from '../transcripts/passage.js';
import { hitOf } from './hits.js';
import { scrubPassage } from './match.js';
import { inRange } from '../protocol/query.js';
import { locate } from './search.js';
import type { Shelf } from './shelf.js';
import type { Found, Watcher } from './walk.js';
import { splitsPair, windowOf } from './window.js';

/** Neighbours mostly lie within the first step. */
const STEP_BYTES = { first: 16 * 1024, most: 256 * 1024 };

/** One page of a hit's whole text, and the starts of its neighbours. */
export function show(shelf: Shelf, request: ShowRequest, scrubber: Scrubber, watcher: Watcher): ShowResult {
  const count = inRange('context', request.context ?? 0, 0, RECALL_LIMITS.neighbours);
  const size = inRange('maxChars', request.maxChars ?? LIMITS.hitCharacters, 1, RECALL_LIMITS.pageCharacters);
  const found = locate(shelf, request.id, watcher);
  if (!found)
    throw new OctError('failed', `No passage here has the id ${request.id}; look where the search that gave it did.`);

  const scrubbed = scrubPassage(found.passage, scrubber);
  const { text } = scrubbed;
  const start = inRange('offset', request.offset ?? 0, 0, text.length);
  const end = start + size + (splitsPair(text, start + size) ? (size > 1 ? -1 : 1) : 0);
  const neighbour = (passage: Passage): Hit => {
    const other = scrubPassage(passage, scrubber);
    return hitOf(shelf, { ...found, passage }, other, windowOf(other, [], RECALL_DEFAULTS.hitCharacters), scrubber);
  };
  return {
    hit: hitOf(shelf, found, scrubbed, text.slice(start, end), scrubber),
    before: neighbours(found, count, -1, watcher).reverse().map(neighbour),
    after: neighbours(found, count, 1, watcher).map(neighbour),
    nextOffset: end < text.length ? end : undefined,
  };
}

/** The nearest passages of the same file on one side, nearest first. */
function neighbours({ volume, passage }: Found, count: number, side: -1 | 1, watcher: Watcher): Passage[] {
  const { transcript, end: limit, until } = volume.source;
  const { file } = volume.index;
  const last = Math.min(limit, file.size);
  const isNeighbour = (other: Passage): boolean =>
    Math.sign(other.start - passage.start || other.index - passage.index) === side &&
    other.time <= until &&
    (other.helper === 'step') === (passage.helper === 'step');
  const near: Passage[] = [];
  let step = STEP_BYTES.first;
  for (let edge = side < 0 ? passage.end : passage.start; near.length < count && edge !== (side < 0 ? 0 : last);) {
    watcher.check();
    const far = side < 0 ? file.lineStart(Math.max(0, edge - step)) : Math.min(last, file.lineEnd(edge + step));
    const excerpt = new Excerpt(file, transcript.vendor, Math.min(edge, far), Math.max(edge, far));
    const passages = [...excerpt.batches()].flat().filter(isNeighbour);
    near.push(...(side < 0 ? passages.reverse() : passages).slice(0, count - near.length));
    [edge, step] = [far, Math.min(STEP_BYTES.most, 4 * step)];
  }
  return near;
}
