// Turns a request into what a search needs, or refuses it by name.
import { parseDuration } from './duration.js';
import { OctError } from './errors.js';
import { LIMITS } from './limits.js';
import { type PassageKind, RECALL_DEFAULTS, type SearchRequest } from './recall.js';
import { parseTerms, type Term } from './terms.js';

export interface Query {
  terms: Term[];
  kinds?: PassageKind[];
  tool?: string;
  failed?: boolean;
  compacted?: boolean;
  /** Both ends count. */
  since: number;
  until: number;
}

const ISO_DATE = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** A later year would have five digits. */
const LAST_INSTANT = Date.UTC(9999, 11, 31);

export function parseQuery(request: SearchRequest, now = Date.now()): Query {
  const { q = '', kind, tool, failed, compacted, since, until } = request;
  if (q.length > 2 * LIMITS.queryCharacters || Array.from(q).length > LIMITS.queryCharacters) {
    throw new OctError('invalid', `A query may have at most ${LIMITS.queryCharacters} characters; shorten it.`);
  }
  const terms = parseTerms(q);
  if (terms.length > LIMITS.queryTerms) {
    const remedy = 'leave some out, or put a phrase in double quotes';
    throw new OctError('invalid', `A query may have at most ${LIMITS.queryTerms} terms; ${remedy}.`);
  }
  if (terms.length === 0 && !(kind?.length || tool || failed || compacted || since || until)) {
    const limit = `1 to ${LIMITS.queryTerms} terms of at most ${LIMITS.queryCharacters} characters in all`;
    throw new OctError('invalid', `The query is blank; give ${limit}, or a filter such as a kind.`);
  }
  if (tool?.includes(','))
    throw new OctError('invalid', `A search takes one tool, not "${tool}"; search for each in turn.`);
  return {
    terms,
    kinds: kind?.length ? kind : undefined,
    tool: tool?.toLowerCase() || undefined,
    failed: failed || undefined,
    compacted: compacted || undefined,
    since: since ? parseTime('since', since, now) : -Infinity,
    until: until ? parseTime('until', until, now) : Infinity,
  };
}

/** With its dates as instants: the daemon may be in another time zone than whoever wrote them. */
export function inOwnZone<Request extends SearchRequest>(request: Request): Request {
  const instant = (end: 'since' | 'until', text = request[end]): string | undefined =>
    typeof text === 'string' && ISO_DATE.test(text.trim())
      ? new Date(Math.min(parseTime(end, text, 0), LAST_INSTANT)).toISOString()
      : text;
  return { ...request, since: instant('since'), until: instant('until') };
}

export function pageSize({ limit, maxChars }: SearchRequest): { limit: number; maxChars: number } {
  return {
    limit: inRange('limit', limit ?? RECALL_DEFAULTS.hits, 1, LIMITS.hits),
    maxChars: inRange('maxChars', maxChars ?? RECALL_DEFAULTS.hitCharacters, 1, LIMITS.hitCharacters),
  };
}

export function inRange(name: string, value: number, min: number, max: number): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new OctError('invalid', `${name} must be a whole number from ${min} to ${max}, not ${value}.`);
}

/** A time with no zone is local. A date stands for the whole of its day, and a minute for the whole of that. */
function parseTime(end: 'since' | 'until', text: string, now: number): number {
  const age = parseDuration(text);
  if (age !== undefined) return now - age;
  const [, year, month, day, clock = '', zone = ''] = ISO_DATE.exec(text.trim()) ?? [];
  const date = `${year}-${month}-${day}`;
  const edge = end === 'since' ? '00:00:00' : '23:59:59.999';
  const time = Date.parse(
    `${date}T${clock.length > 'hh:mm'.length ? clock : clock + edge.slice(clock.length)}${zone.toUpperCase()}`,
  );
  // Date.parse takes the 30th of February for a day in March.
  if (!Number.isNaN(time) && new Date(date).getUTCDate() === Number(day)) return time;
  throw new OctError('invalid', `${end} takes an age such as 30d or 2h, or a date such as 2026-05-04, not "${text}".`);
}
