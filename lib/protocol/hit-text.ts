// Hits as plain text, for a person at a terminal and for an agent.
import { oneLine, stripControls } from './plain-text.js';
import type { Hit, ShowResult } from './recall.js';
import { findMatches } from './terms.js';

export type HitPart = 'heading' | 'failure' | 'detail' | 'match';

export interface HitStyle {
  /** Its matches are painted. */
  query?: string;
  paint?: (part: HitPart, text: string) => string;
  /** Name each hit's project and conversation, as when several were searched. */
  placed?: boolean;
}

const INDENT = '    ';
const unpainted = (_part: HitPart, text: string): string => text;

/** `2027-01-02 09:41`, in the reader's time zone. */
export function localTime(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}

/** What it is, as in `Bash output` or `helper's reply`. */
function describeHit({ kind, tool, helper }: Hit): string {
  const what = kind.startsWith('tool_') ? `${oneLine(tool || 'tool', 60)} ${kind.slice('tool_'.length)}` : kind;
  return helper ? `helper's ${what}` : what;
}

/** A heading, the call that an output answers, and the text. */
export function renderHit(hit: Hit, style: HitStyle = {}): string {
  const { paint = unpainted, placed } = style;
  const heading = [
    paint('heading', `${localTime(hit.time)}  ${describeHit(hit)}`),
    hit.failed && paint('failure', 'failed'),
    hit.compacted && paint('detail', 'compacted'),
    paint('detail', `[${hit.id}]`),
  ];
  const place = [oneLine(hit.cwd), hit.title && `"${oneLine(hit.title)}"`, `(${hit.engine} ${oneLine(hit.session)})`];
  const call = oneLine(hit.call?.slice(hit.tool?.length).trim().split('\n').filter(Boolean).join(' · ') ?? '');
  const text = withoutBlankEnds(stripControls(hit.text));
  return [
    heading.filter(Boolean).join('  '),
    placed && `  ${paint('detail', `in ${place.filter(Boolean).join(' ')}`)}`,
    call && `  ${paint('detail', '>')} ${highlight(call, style)}`,
    text && indented(highlight(text, style)),
  ]
    .filter(Boolean)
    .join('\n');
}

/** Loads the time zone and compiles the patterns, which a new process can do while it waits for its hits. */
export function rehearse(style: HitStyle = {}): void {
  const hit = { id: '', session: '', cwd: '', engine: 'claude', helper: false, compacted: false } as const;
  renderHit(
    { ...hit, time: '2000-01-01T00:00:00Z', kind: 'tool_output', call: 'a b', text: style.query ?? '…' },
    style,
  );
}

export function renderHits(hits: Hit[], style: HitStyle = {}): string {
  return hits.map((hit) => renderHit(hit, style)).join('\n\n');
}

/** A hit between its neighbours, oldest first. */
export function renderShown({ before, hit, after }: ShowResult, style: HitStyle = {}): string {
  const neighbour = (other: Hit): string => renderHit(other, { ...style, placed: false });
  return [...before.map(neighbour), renderHit(hit, style), ...after.map(neighbour)].join('\n\n');
}

function withoutBlankEnds(text: string): string {
  return text.slice(text.lastIndexOf('\n', text.length - text.trimStart().length) + 1).trimEnd();
}

function indented(text: string): string {
  return text
    .split('\n')
    .map((line) => line && INDENT + line)
    .join('\n');
}

function highlight(text: string, { query, paint }: HitStyle): string {
  if (!query || !paint) return text;
  let [painted, from] = ['', 0];
  for (const { start, end } of findMatches(text, query)) {
    // A pager takes colour a line at a time.
    painted += text.slice(from, start) + text.slice(start, end).replace(/[^\n]+/g, (line) => paint('match', line));
    from = end;
  }
  return painted + text.slice(from);
}
