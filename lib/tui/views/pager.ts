import type { Input } from '../input/keys.js';
import { Scrollback, scrollByKey } from '../scrollback.js';
import type { Size } from '../terminal.js';
import { hints } from '../text/frame.js';
import type { Line, Drawing } from '../text/line.js';
import type { View } from '../view.js';
import { innerSize, renderPage } from './page.js';

/** A pager has no text field, so keys without modifiers scroll too. */
const PLAIN_KEYS = new Map([
  ['up', 'shift+up'],
  ['k', 'shift+up'],
  ['down', 'shift+down'],
  ['j', 'shift+down'],
  [' ', 'pagedown'],
  ['b', 'pageup'],
  ['home', 'ctrl+home'],
  ['end', 'ctrl+end'],
]);

/** The input's key, or the scrolling key that it stands for. */
export function pagerKey(input: Input): string {
  const key = input.type === 'key' ? input.key : input.text;
  return PLAIN_KEYS.get(key) ?? key;
}

/** Shows scrollable text. `layOut` is called for every frame, so it should cache long text. */
export class Pager implements View {
  readonly #title: string;
  readonly #layOut: (width: number) => Line[];
  readonly #firstLine: ((lines: Line[]) => number) | undefined;
  readonly #scrollback = new Scrollback();
  #size: Size | undefined;

  constructor(title: string, layOut: (width: number) => Line[], firstLine?: (lines: Line[]) => number) {
    this.#title = title;
    this.#layOut = layOut;
    this.#firstLine = firstLine;
    this.#scrollback.toStart();
  }

  /** `keys` are hints for the keys that the pager's owner handles. */
  render(size: Size, ...keys: [key: string, effect: string][]): Drawing {
    const { width, height } = innerSize(size);
    const text = this.#layOut(width);
    if (!this.#size) this.#scrollback.scroll(this.#firstLine?.(text) ?? 0);
    this.#size = { width, height };
    const { lines } = this.#scrollback.view({ count: 1, keyAt: () => 0, linesAt: () => text }, height);
    const more: [string, string][] = this.#scrollback.following ? [] : [['↓', 'more']];
    return renderPage(this.#title, { lines }, hints(...more, ...keys, ['esc', 'back']), size);
  }

  handle(input: Input): void {
    scrollByKey(this.#scrollback, pagerKey(input), this.#size?.height ?? 0);
  }
}
