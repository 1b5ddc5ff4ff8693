import { openHit, readMore, type HitAddress, type OpenedHit } from '../../chat/hit-pages.js';
import { bestLine } from '../../chat/search-results.js';
import { messageOf } from '../../protocol/errors.js';
import type { MatchFinder } from '../../protocol/highlight.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { Hit } from '../../protocol/recall.js';
import { keyOf, type Input } from '../input/keys.js';
import type { Size } from '../terminal.js';
import { prefixLines, plainText, span, type Line, type Drawing, type Style } from '../text/line.js';
import { wrapIndented, wrapText } from '../text/wrap.js';
import { THEME } from '../theme.js';
import type { AppContext, View } from '../view.js';
import { hitLines } from './hit-lines.js';
import { Pager } from './pager.js';
import { ReaderView } from './reader-view.js';

const MOST_CHARACTERS = 200_000;
const BAR = span('▌ ', THEME.accent);

/** Shows a whole hit and the passages around it, scrolled to the part that best matches the search. */
export class HitView implements View {
  readonly #app: AppContext;
  readonly #address: HitAddress;
  readonly #find: MatchFinder;
  /** Absent once the reader has asked for the hit's start. */
  #query: string | undefined;
  #startsLater = false;
  #pager = noticePager('Opening…', THEME.muted);
  #locating: Promise<void> | undefined;
  #isDismissed = false;
  #loading: AbortController | undefined;

  constructor(app: AppContext, address: HitAddress, query: string | undefined, find: MatchFinder) {
    this.#app = app;
    this.#address = address;
    this.#find = find;
    this.#query = query;
    this.refresh();
  }

  render(size: Size): Drawing {
    return this.#pager.render(size, ['enter', 'shows it in the conversation']);
  }

  handle(input: Input): void {
    if (keyOf(input) === 'enter') return void (this.#locating ??= this.#showInConversation());
    if (keyOf(input) !== 'home' || !this.#startsLater) return this.#pager.handle(input);
    this.#query = undefined;
    this.refresh();
  }

  refresh(): void {
    this.#loading?.abort();
    const { signal } = (this.#loading = new AbortController());
    const show = (pager: Pager): void => {
      if (!signal.aborted) this.#pager = pager;
      this.#app.redraw();
    };
    this.#load(signal).then(show, (error: unknown) => show(noticePager(messageOf(error), THEME.error)));
  }

  dismiss(): void {
    this.#isDismissed = true;
  }

  async #showInConversation(): Promise<void> {
    const app = this.#app;
    const view = await app.chat.request('recall.locate', this.#address).then(
      ({ session, seq }) =>
        seq === null
          ? noticePager('This passage is no longer in the chat, which was cleared.', THEME.muted)
          : new ReaderView(app, session, seq),
      (error: unknown) => noticePager(messageOf(error), THEME.error),
    );
    this.#locating = undefined;
    if (!this.#isDismissed) app.show(view);
    app.redraw();
  }

  async #load(signal: AbortSignal): Promise<Pager> {
    const { chat } = this.#app;
    const first = await openHit(chat, this.#address, this.#query, signal);
    const opened = await readMore(chat, this.#address, first, ({ hit }) => hit.text.length < MOST_CHARACTERS);
    this.#startsLater = opened.startsLater;
    let laidOut: { width: number; lines: Line[] } | undefined;
    const layOut = (width: number): Line[] => {
      if (laidOut?.width !== width) laidOut = { width, lines: this.#layOut(opened, width) };
      return laidOut.lines;
    };
    return new Pager('Recall', layOut, (lines) => {
      const ownRows = lines.map((line) => (line[0] === BAR ? plainText(line) : ''));
      const answer = this.#query === undefined ? -1 : bestLine(ownRows, this.#find);
      return Math.max(ownRows.findIndex(Boolean) - 4, answer - 10);
    });
  }

  #layOut({ before, hit, after, nextOffset, startsLater }: OpenedHit, width: number): Line[] {
    const linesOf = (passage: Hit): Line[] =>
      hitLines(passage, this.#find, passage === hit && this.#address.all === true).flatMap((line) =>
        wrapIndented(line, width - 2),
      );
    const remark = (text: string): Line[] => wrapText(text, width - 2, THEME.warning);
    const earlier = startsLater ? remark('… Home shows this passage from its start') : [];
    const rest = nextOffset === undefined ? [] : remark(`… oct-recall --show ${hit.id} has the rest`);
    return [
      ...before.flatMap((passage) => [...prefixLines(linesOf(passage), span('  ')), []]),
      ...prefixLines([...earlier, ...linesOf(hit), ...rest], BAR, BAR),
      ...after.flatMap((passage) => [[], ...prefixLines(linesOf(passage), span('  '))]),
    ];
  }
}

function noticePager(text: string, style: Style): Pager {
  return new Pager('Recall', (width) => wrapText(oneLine(text), width, style));
}
