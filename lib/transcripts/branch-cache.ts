import { isDeepStrictEqual } from 'node:util';
import type { Vendor } from '../protocol/sessions.js';
import { abandonedRanges, findBranchPoints, mayRewind, type Range, type LocatedBranchPoint } from './branches.js';
import type { TranscriptFile } from './file.js';
import { runPaced, type Steps } from './pace.js';

/** The records that lie from `start` to `end` and are no later than the time `until`. */
interface Part extends Range {
  until: number;
}

/** Finds what rewinds have abandoned. It caches each file's branch points, and later scans only what was appended. */
export class BranchCache {
  readonly #cached = new Map<string, { start: number; points: LocatedBranchPoint[] }>();

  /** The byte ranges that were abandoned by rewinds in this part. They may begin before the part. */
  async abandoned(file: TranscriptFile, vendor: Vendor, part: Part): Promise<Range[]> {
    const points = await this.#points(file, vendor, part);
    if (!points.some(mayRewind)) return [];
    return abandonedRanges(await this.#points(file, vendor, { ...part, start: 0 }));
  }

  async #points(file: TranscriptFile, vendor: Vendor, part: Part): Promise<LocatedBranchPoint[]> {
    const cached = this.#cached.get(file.path);
    const last = cached?.points.at(-1);
    if (cached && last && cached.start <= part.start) {
      const added = await runPaced(scan(file, vendor, { ...part, start: last.start }));
      // If the last cached point is no longer at the same position, the file has been rewritten.
      if (isDeepStrictEqual(added[0], last)) {
        cached.points = [...cached.points.filter(({ start }) => start < last.start), ...added];
        return cached.points;
      }
    }
    const points = await runPaced(scan(file, vendor, part));
    this.#cached.set(file.path, { start: part.start, points });
    return points;
  }
}

function* scan(file: TranscriptFile, vendor: Vendor, { start, end, until }: Part): Steps<LocatedBranchPoint[]> {
  const points: LocatedBranchPoint[] = [];
  for (const found of findBranchPoints(file, vendor, start, end, until)) {
    points.push(...found);
    yield;
  }
  return points;
}
