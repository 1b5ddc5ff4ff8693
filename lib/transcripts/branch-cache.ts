import { isDeepStrictEqual } from 'node:util';
import type { Vendor } from '../protocol/sessions.js';
import { abandonedRanges, findTurns, mayRewind, type Range, type TurnMark } from './branches.js';
import type { TranscriptFile } from './file.js';
import { pacer } from './pace.js';

/** The bytes of a file from `start` to `end`, and in them the records no later than `until`. */
interface Part extends Range {
  until: number;
}

/** Finds what rewinds took back. It keeps each file's turns, so that a second reading scans only what was appended. */
export class BranchCache {
  readonly #known = new Map<string, { start: number; marks: TurnMark[] }>();

  /** The ranges that turns within the part have abandoned, which may begin before it. */
  async abandoned(file: TranscriptFile, vendor: Vendor, part: Part): Promise<Range[]> {
    const marks = await this.#marks(file, vendor, part);
    if (!marks.some(mayRewind)) return [];
    return abandonedRanges(await this.#marks(file, vendor, { ...part, start: 0 }));
  }

  async #marks(file: TranscriptFile, vendor: Vendor, part: Part): Promise<TurnMark[]> {
    const known = this.#known.get(file.path);
    const last = known?.marks.at(-1);
    if (known && last && known.start <= part.start) {
      const added = await scan(file, vendor, { ...part, start: last.start });
      // The last known turn is still in its place unless the file has been rewritten.
      if (isDeepStrictEqual(added[0], last)) {
        known.marks = [...known.marks.filter(({ start }) => start < last.start), ...added];
        return known.marks;
      }
    }
    const marks = await scan(file, vendor, part);
    this.#known.set(file.path, { start: part.start, marks });
    return marks;
  }
}

async function scan(file: TranscriptFile, vendor: Vendor, { start, end, until }: Part): Promise<TurnMark[]> {
  const pause = pacer();
  const marks: TurnMark[] = [];
  for (const found of findTurns(file, vendor, start, end, until)) {
    marks.push(...found);
    await pause();
  }
  return marks;
}
