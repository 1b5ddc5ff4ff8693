import type { Stats } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { doubtHeads, examine, headOf } from '../transcripts/catalog.js';
import { copiedBytes, forgetCopies } from '../transcripts/codex/forks.js';
import type { Head } from '../transcripts/format.js';
import type { Passage } from '../transcripts/passage.js';
import type { Library } from './index/library.js';
import type { TranscriptIndex } from './index/transcript-index.js';
import { type Scope, type Source, sourcesOf } from './scope.js';

/** What Claude writes after a compaction may be dated from its start. Anything older there is a copy. */
const REATTACHED_MS = 600_000;

/** A source that is there now, with its index brought up to date. */
export interface Volume {
  source: Source;
  index: TranscriptIndex;
  /** Of two passages with the same time, the one of higher rank is the newer. */
  rank: number;
  /** When the file last changed. */
  changed: number;
  /** Its head, if that had been read when the search's scope was settled. */
  head: Head | undefined;
  /** When it says that it was last written, which decides between it and a copy. */
  modified: number;
  /** No passage in it is newer, as of `oldestFirst`. */
  newest: number;
}

/** The transcripts of one search, as they are on disk now. */
export class Shelf {
  readonly library: Library;
  readonly scope: Scope;
  readonly volumes: Volume[] = [];
  readonly unreadable = new Set<string>();
  readonly #sources: Source[];
  /** Kept, since sorting what is nearly in order costs little. */
  readonly #byAge: Volume[];
  readonly #sessions = new Map<string, Volume[]>();

  constructor(library: Library, scope: Scope) {
    this.library = library;
    this.scope = scope;
    doubtHeads();
    this.#sources = sourcesOf(scope);
    for (const source of this.#sources) {
      const { transcript } = source;
      const { head } = transcript;
      const stats = examine(transcript);
      if (!stats) continue;
      const index = library.indexOf(transcript);
      this.attempt(source, () => {
        const volume = { source, index, rank: this.volumes.length, changed: 0, head, modified: 0, newest: Infinity };
        refresh(volume, stats);
        this.volumes.push(volume);
      });
    }
    this.#byAge = [...this.volumes];
    library.beginSearch(this.volumes.map(({ index }) => index));
  }

  oldestFirst(): Volume[] {
    for (const volume of this.volumes) volume.newest = volume.index.newest;
    return this.#byAge.sort((a, b) => a.newest - b.newest || 0).slice();
  }

  /** Readies it for another search, given the files that may have changed. False if a new one is needed. */
  update(changed: Set<string>): boolean {
    let met = 0;
    for (const volume of this.volumes) {
      const { transcript } = volume.source;
      const isChanged = changed.size > 0 && changed.has(transcript.path);
      if (!isChanged && volume.index.isAtRest) continue;
      const stats = examine(transcript);
      if (!stats || stats.mtimeMs < volume.modified) return false;
      this.attempt(volume.source, () => refresh(volume, stats));
      // Its head says whether it belongs here, and whose it is.
      if (isChanged && !isDeepStrictEqual(headOf(transcript) ?? null, volume.head)) return false;
      met += Number(isChanged);
    }
    if (met < changed.size || this.unreadable.size > 0) return false;
    this.library.beginSearch(this.volumes.map(({ index }) => index));
    return true;
  }

  /** A file that cannot be read is noted, and the search goes on without it. */
  attempt({ transcript }: Source, read: () => void): void {
    try {
      read();
    } catch (error) {
      if (!(error instanceof Error && 'syscall' in error)) throw error;
      this.unreadable.add(transcript.path);
    }
  }

  /** Where its own records start, if those before are copies of ones that this search also covers. */
  ownStart({ source: { transcript, helper } }: Volume): number {
    const parent = transcript.vendor === 'codex' ? headOf(transcript)?.forkOf : undefined;
    const covered = parent && (helper || this.volumes.some(({ source }) => source.transcript.id === parent));
    return covered ? copiedBytes(transcript) : 0;
  }

  /** Whether it lies before its session's latest compaction. All that is newer than it must have been indexed. */
  isCompacted(volume: Volume, { time, start }: Pick<Passage, 'time' | 'start'>): boolean {
    return this.#sessionOf(volume).some((other) => {
      const { source, index } = other;
      const latest = index.segments.findLast(
        ({ compaction }) => compaction && compaction.start < source.end && compaction.time <= source.until,
      )?.compaction;
      if (!latest) return false;
      return other === volume ? start < latest.start || time < latest.time - REATTACHED_MS : time < latest.time;
    });
  }

  /** The conversations that were asked for and have no transcript. */
  gone(): string[] {
    const isThere = (id: string): boolean => this.#sources.some(({ transcript }) => transcript.id === id);
    return this.scope.conversations?.filter((id) => !isThere(id)) ?? [];
  }

  /** The files that could be read only in part, or not at all. */
  damaged(): string[] {
    const partial = this.volumes.filter(({ index }) => index.segments.some((segment) => segment.damaged));
    return [...new Set([...this.unreadable, ...partial.map(({ source }) => source.transcript.path)])];
  }

  /** Itself, and the root transcripts of its session. */
  #sessionOf(volume: Volume): Volume[] {
    const { session, helper } = volume.source;
    let roots = this.#sessions.get(session);
    if (!roots) {
      roots = this.volumes.filter(({ source }) => source.session === session && !source.helper);
      this.#sessions.set(session, roots);
    }
    return helper ? [volume, ...roots] : roots;
  }
}

function refresh(volume: Volume, stats: Stats): void {
  const { transcript } = volume.source;
  if (volume.index.refresh(stats)) forgetCopies(transcript);
  volume.changed = stats.ctimeMs;
  volume.modified = stats.mtimeMs;
}
