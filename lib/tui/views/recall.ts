import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../protocol/errors.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { Hit, RecallFilters, RecallScope, SearchResult } from '../../protocol/recall.js';
import { Editor } from '../composer/editor.js';
import { applyReadline } from '../composer/readline-keys.js';
import { keyOf, type Input } from '../input/keys.js';
import type { Size } from '../terminal.js';
import { choice, hints } from '../text/frame.js';
import { clip, plainText, span, stack, type Line, type Picture } from '../text/line.js';
import { wrapIndented, wrapText } from '../text/wrap.js';
import { THEME } from '../theme.js';
import type { Host, View } from '../view.js';
import { hasMatch, hitLines } from './hit-lines.js';
import { openHit } from './hit-view.js';
import { innerSize, renderField, renderPage } from './page.js';
import { Selection } from './selection.js';

const FILTERS: [label: string, filters: RecallFilters][] = [
  ['everything', {}],
  ['what I typed', { kind: ['typed'] }],
  ['replies', { kind: ['reply'] }],
  ['tools', { kind: ['tool_call', 'tool_output'] }],
  ['what failed', { failed: true }],
  ['compacted away', { compacted: true }],
];

const TYPING_PAUSE_MS = 60;
const PAGE = { limit: 20, maxChars: 600 };
const EXCERPT_ROWS = 3;

/** Searches as the person types. */
export class RecallView implements View {
  readonly #host: Host;
  readonly #query = new Editor();
  readonly #selection = new Selection();
  #filter = 0;
  #everywhere = false;
  #found: (SearchResult & { query: string; scope: RecallScope }) | undefined;
  #problem = '';
  /** Set while a search is awaited. */
  #search: AbortController | undefined;

  constructor(host: Host, query: string) {
    this.#host = host;
    this.#query.setText(oneLine(query));
    void this.#find();
  }

  render(size: Size): Picture {
    const { width, height } = innerSize(size);
    const scope = `${FILTERS[this.#filter]?.[0]} in ${this.#everywhere ? 'all conversations' : 'this session'}`;
    const field = renderField(this.#query, 'Words, or a "phrase"', [span(scope, THEME.code)], width);
    const remark = this.#problem || this.#remark();
    const style = this.#problem ? THEME.error : THEME.muted;
    const head = stack(field, { lines: remark ? wrapText(oneLine(remark, 300), width, style) : [] });
    const lines = this.#selection.render(this.#found?.results ?? [], height - head.lines.length, (hit, chosen) => [
      ...this.#summarise(hit, width - 2).map((line, index) => choice(line, chosen && index === 0)),
      [],
    ]);
    const footer = hints(
      ['enter', 'open'],
      ['tab', 'filter'],
      ['ctrl+r', this.#everywhere ? 'this session' : 'everywhere'],
      ['esc', 'back'],
    );
    return renderPage('Recall', stack(head, { lines }), footer, size);
  }

  handle(input: Input): void {
    const hits = this.#found?.results ?? [];
    if (this.#selection.move(input, hits.length)) {
      if (this.#found?.next && !this.#search && this.#selection.index >= hits.length - PAGE.limit / 2)
        void this.#find({ earlier: this.#found });
      return;
    }
    const key = keyOf(input);
    const { text } = this.#query;
    // After a search that failed, Enter tries it again.
    if (key === 'enter' && !this.#found && !this.#search) return void this.#find();
    if (key === 'enter') return void this.#open(hits[this.#selection.index]);
    if (key === 'ctrl+r') this.#everywhere = !this.#everywhere;
    else if (key === 'tab' || key === 'shift+tab')
      this.#filter = (this.#filter + (key === 'tab' ? 1 : FILTERS.length - 1)) % FILTERS.length;
    else {
      applyReadline(this.#query, input);
      if (this.#query.text === text) return;
    }
    void this.#find({ typing: this.#query.text !== text });
  }

  #remark(): string {
    if (this.#found) return this.#found.notice ?? (this.#found.results.length === 0 ? 'Nothing matches.' : '');
    return this.#search ? 'Searching…' : 'Search all that the agent has seen, also what was compacted or cleared away.';
  }

  /** The heading and the call, and the rows round the first match. */
  #summarise(hit: Hit, width: number): Line[] {
    const lines = hitLines(hit, this.#found?.query ?? '', this.#found?.scope.all ?? false);
    const isText = (line: Line): boolean => plainText(line).startsWith('    ');
    const heading = lines.filter((line) => !isText(line) && plainText(line) !== '');
    const rows = lines.filter(isText).flatMap((line) => wrapIndented(line, width));
    const first = Math.max(0, Math.min(rows.findIndex(hasMatch) - 1, rows.length - EXCERPT_ROWS));
    return [...heading.map((line) => clip(line, width)), ...rows.slice(first, first + EXCERPT_ROWS)];
  }

  /** Starts afresh, or fetches the page after `earlier`. A newer search cancels this one. */
  async #find({ earlier, typing }: { earlier?: SearchResult; typing?: boolean } = {}): Promise<void> {
    this.#search?.abort();
    const query = this.#query.text.trim();
    [this.#search, this.#problem] = [undefined, ''];
    if (query === '' && this.#filter === 0) return void (this.#found = undefined);

    const { signal } = (this.#search = new AbortController());
    const { chat } = this.#host;
    const scope = this.#everywhere ? { all: true } : { session: chat.state.open };
    const request = { ...scope, ...FILTERS[this.#filter]?.[1], ...PAGE, q: query || undefined, before: earlier?.next };
    try {
      if (typing) await sleep(TYPING_PAUSE_MS, undefined, { signal });
      const page = await chat.request('recall.search', request, { signal });
      this.#found = { ...page, query, scope, results: [...(earlier?.results ?? []), ...page.results] };
      if (!earlier) this.#selection.index = 0;
    } catch (error) {
      if (signal.aborted) return;
      [this.#found, this.#problem] = [undefined, messageOf(error)];
    }
    this.#search = undefined;
    this.#host.redraw();
  }

  async #open(hit: Hit | undefined): Promise<void> {
    if (!hit || !this.#found) return;
    try {
      this.#host.show(await openHit(this.#host.chat, this.#found.scope, hit.id, this.#found.query), this);
    } catch (error) {
      this.#problem = messageOf(error);
    }
    this.#host.redraw();
  }
}
