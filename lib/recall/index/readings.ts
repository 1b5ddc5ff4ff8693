import type { TranscriptFile } from '../../transcripts/file.js';
import type { Passage } from '../../transcripts/passage.js';
import type { Range } from './skims.js';

/** Counted for each passage beside its text. */
const PASSAGE_CHARACTERS = 200;

/**
 * The lines that lately held a match, as they were parsed. The next page, a narrower query and `--show` mostly want the
 * same ones. They go with their open file, which is closed at any change.
 */
export class Readings {
  readonly #budget: number;
  #byFile = new WeakMap<TranscriptFile, Map<number, { end: number; passages: Passage[] }>>();
  #characters = 0;

  constructor(budget: number) {
    this.#budget = budget;
  }

  get(file: TranscriptFile, { start, end }: Range): Passage[] | undefined {
    const reading = this.#byFile.get(file)?.get(start);
    return reading?.end === end ? reading.passages : undefined;
  }

  keep(file: TranscriptFile, { start, end }: Range, passages: Passage[]): void {
    const size = passages.reduce(
      (sum, { text, call }) => sum + PASSAGE_CHARACTERS + text.length + (call?.text.length ?? 0),
      0,
    );
    if (size > this.#budget) return;
    if ((this.#characters += size) > this.#budget) [this.#byFile, this.#characters] = [new WeakMap(), size];
    if (!this.#byFile.has(file)) this.#byFile.set(file, new Map());
    this.#byFile.get(file)!.set(start, { end, passages });
  }
}
