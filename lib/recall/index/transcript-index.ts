import type { Stats } from 'node:fs';
import type { Vendor } from '../../protocol/sessions.js';
import { CLOCK_TICK_MS, type Transcript } from '../../transcripts/catalog.js';
import { TranscriptFile } from '../../transcripts/file.js';
import { sideFileStamp } from '../../transcripts/side-files.js';
import type { Builder } from './builder.js';
import { appendSegment, appendSubject, readIndexFile, removeIndexFile, type Subject } from './index-file.js';
import { checksumOf, type Segment } from './segment.js';
import type { Range, Skims } from './skims.js';

/** A file that has grown is taken as appended to if this much of what was its end is the same, until `verify`. */
const APPEND_CHECK_BYTES = 8 * 1024 * 1024;

/** What is known of one transcript. It is filled in from the end, as far as searches need it. */
export class TranscriptIndex {
  /** In the order of the file. There may be gaps between them. */
  segments: Segment[] = [];

  readonly #vendor: Vendor;
  readonly #indexFile: string;
  readonly #onUse: (index: TranscriptIndex) => void;
  #subject: Subject;
  #file?: TranscriptFile;

  /** `onUse` is told whenever the transcript is about to be read, and may `close` it later. */
  constructor(transcript: Transcript, indexFile: string, edition: string, onUse: (index: TranscriptIndex) => void) {
    const { subject, segments } = readIndexFile(indexFile);
    this.#vendor = transcript.vendor;
    this.#indexFile = indexFile;
    this.#onUse = onUse;
    this.#subject = { path: transcript.path, edition, stamp: '', settled: false, size: 0, trusted: 0 };
    if (subject?.path === transcript.path && subject.edition === edition) {
      this.#subject = subject;
      this.segments = segments.sort((a, b) => a.start - b.start);
      this.#dropOutgrown();
    } else if (subject) this.reset();
  }

  get path(): string {
    return this.#subject.path;
  }

  /** Changes whenever the transcript does. */
  get stamp(): string {
    return this.#subject.stamp;
  }

  get size(): number {
    return this.#subject.size;
  }

  /** Whether `refresh` has nothing to do for as long as the transcript itself is left alone. */
  get isAtRest(): boolean {
    return this.#subject.settled && this.segments.every(({ sideFiles }) => sideFiles.length === 0);
  }

  get file(): TranscriptFile {
    this.#onUse(this);
    return (this.#file ??= TranscriptFile.open(this.#subject.path));
  }

  /** The time of its newest passage, which is not known while there is a gap. */
  get newest(): number {
    return this.gaps.length > 0 ? Infinity : this.segments.reduce((time, { newest }) => Math.max(time, newest), 0);
  }

  get gaps(): Range[] {
    const gaps: Range[] = [];
    let start = 0;
    for (const segment of this.segments) {
      if (segment.start > start) gaps.push({ start, end: segment.start });
      start = segment.end;
    }
    return start < this.size ? [...gaps, { start, end: this.size }] : gaps;
  }

  /** Keeps only what is still true of the file. Returns whether it may have been rewritten. */
  refresh(stats: Stats): boolean {
    const before = this.#subject;
    const stamp = `${stats.ino}:${stats.size}:${stats.ctimeMs}`;
    const unchanged = stamp === before.stamp && before.settled;
    const isUnchecked = !unchanged && this.gaps.length > 0;
    const sound =
      (unchanged || this.#recheck(stamp, Date.now() - stats.ctimeMs > CLOCK_TICK_MS)) && this.#sideFilesHold();
    if (!sound) this.reset();
    else if (!unchanged && this.segments.length > 0 && this.gaps.length === 0)
      appendSubject(this.#indexFile, this.#subject);
    return !sound || isUnchecked;
  }

  /** Compares what `refresh` took on trust. That means reading the whole file, so it is for when nobody waits. */
  verify(): void {
    const { trusted } = this.#subject;
    if (trusted === 0) return;
    if (!this.segments.every((segment) => segment.end > trusted || this.#holds(segment))) return this.reset();
    this.#subject.trusted = 0;
    appendSubject(this.#indexFile, this.#subject);
  }

  /** Indexes the last segment of a gap. */
  fill(gap: Range, builder: Builder, skims: Skims): Segment {
    const built = builder.build(this.file, this.#vendor, gap);
    const segment = appendSegment(this.#indexFile, this.#subject, built);
    skims.adopt(segment, built.skimTable);
    this.segments.splice(this.segments.findLastIndex(({ start }) => start < segment.start) + 1, 0, segment);
    return segment;
  }

  reset(): void {
    this.segments = [];
    this.#subject.trusted = 0;
    this.close();
    removeIndexFile(this.#indexFile);
  }

  close(): void {
    this.#file?.close();
    this.#file = undefined;
  }

  #recheck(stamp: string, settled: boolean): boolean {
    const before = this.#subject;
    this.close();
    const { file } = this;
    this.#subject = { ...before, stamp, settled, size: file.size };
    const sameFile = stamp.split(':')[0] === before.stamp.split(':')[0];
    const appended = stamp === before.stamp || (sameFile && file.size > before.size);
    const from = appended ? (this.segments.at(-1)?.end ?? 0) - APPEND_CHECK_BYTES : 0;
    if (!this.segments.every((segment) => segment.end <= from || this.#holds(segment)) || file.size < before.size)
      return false;
    if (stamp !== before.stamp) this.#subject.trusted = Math.max(0, from);
    // What lies in a gap may have changed too, and with it the calls that later segments took in.
    if (!appended && this.gaps.length > 0) return false;
    this.#dropOutgrown();
    return true;
  }

  #holds({ start, end, checksum }: Segment): boolean {
    const { file } = this;
    return end <= file.size && checksumOf(file, start, end) === checksum;
  }

  #sideFilesHold(): boolean {
    return this.segments.every(({ sideFiles }) => sideFiles.every(([file, stamp]) => sideFileStamp(file) === stamp));
  }

  #dropOutgrown(): void {
    this.segments = this.segments.filter(({ unfinished, end }) => !unfinished || end === this.size);
  }
}
