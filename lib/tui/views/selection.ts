import { keyOf, type Input } from '../input/keys.js';
import type { Line } from '../text/line.js';

const STEPS = new Map([
  ['up', -1],
  ['ctrl+p', -1],
  ['wheelup', -1],
  ['pageup', -10],
  ['down', 1],
  ['ctrl+n', 1],
  ['wheeldown', 1],
  ['pagedown', 10],
]);

/** Tracks the selected item of a list, and scrolls to keep it visible. */
export class Selection {
  index = 0;
  #first = 0;

  /** Moves the selection if the input is a movement key, and returns whether it was. */
  move(input: Input, count: number): boolean {
    const step = STEPS.get(keyOf(input));
    if (step) this.index = Math.max(0, Math.min(count - 1, this.index + step));
    return step !== undefined;
  }

  render<Item>(
    items: readonly Item[],
    height: number,
    linesOf: (item: Item, chosen: boolean, index: number) => Line[],
  ): Line[] {
    this.index = Math.max(0, Math.min(items.length - 1, this.index));
    this.#first = Math.max(Math.min(this.#first, this.index), this.index - height + 1);
    const shown = items.slice(this.#first, this.#first + 2 * height);
    const rows = shown.map((item, offset) => linesOf(item, this.#first + offset === this.index, this.#first + offset));
    while (this.#first < this.index && rows.slice(0, this.index - this.#first + 1).flat().length > height) {
      rows.shift();
      this.#first++;
    }
    return rows.flat().slice(0, height);
  }
}
