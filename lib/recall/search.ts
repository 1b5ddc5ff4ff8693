import { type Hit, NO_TRANSCRIPT, type SearchRequest, type SearchResult } from '../protocol/recall.js';
import type { Term } from '../protocol/terms.js';
import type { Scrubber } from '../secrets/scrubber.js';
import { idOf, timeInId } from './hit-id.js';
import { hitOf } from './hits.js';
import { matches, scrubPassage } from './match.js';
import { pageSize, parseQuery } from '../protocol/query.js';
import type { Shelf, Volume } from './shelf.js';
import { type Found, newestFirst, Walk, type Watcher } from './walk.js';
import { matchingLines, windowOf } from './window.js';

/** How long a helper's answer may take to reach the root. */
const HANDOVER_MS = 3_600_000;
const NAMED_FILES = 5;
/** Where a failure mostly says what went wrong. */
const TROUBLE: Term = {
  spellings: ['error'],
  pattern: /\b(?:[a-z]{0,40}(?:error|exception)|fail(?:ed|ures?)?|panic(?:ked)?|fatal|traceback)\b/g,
};

export function search(shelf: Shelf, request: SearchRequest, scrubber: Scrubber, watcher: Watcher): SearchResult {
  const query = parseQuery(request);
  const { limit, maxChars } = pageSize(request);
  const { before, brief, perConversation } = request;
  const { isPast, until } = pageAfter(before, shelf, watcher);
  // A row or a copy that an earlier page had must be met again, to be left out of this one.
  if (!perConversation) query.until = Math.min(query.until, until + (shelf.scope.helpers ? HANDOVER_MS : 0));
  const listed = new Set<string>();
  const isNew = onceEach();
  const results: Hit[] = [];
  let next: string | undefined;
  const isDone = ({ source }: Volume): boolean => listed.size > 0 && listed.has(source.session);
  for (const found of new Walk(shelf, query, watcher, { isDone })) {
    const scrubbed = scrubPassage(found.passage, scrubber);
    if (!matches(scrubbed, query.terms) || !isNew(found)) continue;
    if (perConversation) listed.add(found.volume.source.session);
    if (!isPast(found)) continue;
    if (results.length === limit) {
      next = results.at(-1)!.id;
      break;
    }
    const focus = query.terms.length === 0 && found.passage.failed ? [TROUBLE] : query.terms;
    results.push(
      hitOf(shelf, found, scrubbed, (brief ? matchingLines : windowOf)(scrubbed, focus, maxChars), scrubber),
    );
  }
  const notice = noticeOf(shelf);
  return { results, transcriptFound: isFound(shelf), notice: notice && scrubber.scrub(notice), next };
}

export function locate(shelf: Shelf, id: string, watcher: Watcher): Found | undefined {
  const time = timeInId(id);
  for (const found of new Walk(shelf, { terms: [], since: time, until: time }, watcher, { copies: true })) {
    if (idOf(found.passage) === id) return found;
  }
  return undefined;
}

/** If the hit itself is gone, its time still says where to go on. */
function pageAfter(
  id: string | undefined,
  shelf: Shelf,
  watcher: Watcher,
): { isPast: (found: Found) => boolean; until: number } {
  if (id === undefined) return { isPast: () => true, until: Infinity };
  const [until, last] = [timeInId(id), locate(shelf, id, watcher)];
  return { isPast: (found) => (last ? newestFirst(last, found) < 0 : found.time < until), until };
}

/** A copy has its original's key and text. A helper's last reply is also the answer that the root got. */
function onceEach(): (found: Found) => boolean {
  const [met, answers] = [new Set<string>(), new Set<string>()];
  return ({ volume, passage: { key, text, kind, helper } }) => {
    const name = `${key} ${text.slice(0, 64)}`;
    if (met.has(name)) return false;
    met.add(name);
    if (helper === 'answer') answers.add(text.trim());
    else if (kind === 'reply' && (volume.source.helper || helper)) return !answers.has(text.trim());
    return true;
  };
}

function isFound({ volumes, unreadable }: Shelf): boolean {
  return volumes.length + unreadable.size > 0;
}

function noticeOf(shelf: Shelf): string | undefined {
  if (!isFound(shelf)) return NO_TRANSCRIPT;
  const [damaged, gone] = [shelf.damaged(), shelf.gone()];
  const sentences = [
    damaged.length > 0 && `Not all of ${some(damaged)} could be read.`,
    gone.length > 0 && `The transcript of ${some(gone)} is gone.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}

function some(names: string[]): string {
  const more = names.length - NAMED_FILES;
  return names.slice(0, NAMED_FILES).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
