import path from 'node:path';
import type { Json } from '../protocol/json.js';
import type { Vendor } from '../protocol/sessions.js';
import type { TurnMark } from './branches.js';
import type { TranscriptFile } from './file.js';
import { type Format, timeOf } from './format.js';
import { FORMATS } from './formats.js';
import { readHead } from './head.js';
import { type Call, displayed, type Passage, type Saying, type Surroundings } from './passage.js';
import { type Batch, entriesAfter, entriesBefore, type Entry, readBatches } from './records.js';
import { readSideFile, sideFilePaths, sideFileStamp } from './side-files.js';

/** How far an output may lie from its call, and a copy from its original. */
const CALL_REACH = 8 * 1024 * 1024;
const NEIGHBOUR_REACH = 4 * 1024 * 1024;
const LATER_RECORDS = 500;
const DATED_NEIGHBOURS = 8;
const NOTE_PREFIX = '[oct recall]';
/** What oct puts ahead of a message for a vendor that missed some. */
const CATCH_UP = /^<oct-catch-up>\n[^]*\n<\/oct-catch-up>(?:\n\n|\s*$)/;

/** Where a compaction happened. */
export interface Mark {
  time: number;
  start: number;
}

/** Reads the passages of some whole lines of a transcript, looking outside them where a record needs it. */
export class Excerpt implements Surroundings {
  /** The latest one so far. */
  compaction?: Mark;
  damaged = false;
  /** The places so far at which the conversation can branch. */
  readonly turns: TurnMark[] = [];
  /** The side files that were asked for, each with its stamp. */
  readonly sideFiles: Record<string, string> = {};

  readonly #file: TranscriptFile;
  readonly #name: string;
  readonly #format: Format;
  readonly #start: number;
  readonly #end: number;
  readonly #calls = new Map<string, { call: Call; end: number }>();
  readonly #earlierCalls: Iterator<Entry>;
  #batch!: Batch;
  /** What has been parsed beyond the batch. It is kept so that many looks ahead cost no more than one. */
  #ahead: Entry[] = [];
  #furtherAhead?: Iterator<Entry>;
  #at = 0;
  #needs = Infinity;
  #started?: number;

  /** A caller that knows how far back the calls lie gives that as `reach`, which saves looking for missing ones. */
  constructor(file: TranscriptFile, vendor: Vendor, start: number, end: number, reach = CALL_REACH) {
    this.#file = file;
    this.#name = path.basename(file.path, '.zst');
    this.#format = FORMATS[vendor];
    this.#start = start;
    this.#end = end;
    this.#earlierCalls = entriesBefore(file, start, start - reach, this.#format.callMarker);
  }

  /** Oldest first, a few hundred kilobytes of the file at a time. */
  *batches(): Generator<Passage[]> {
    for (const batch of readBatches(this.#file, this.#start, this.#end)) {
      const passages: Passage[] = [];
      this.#batch = batch;
      this.#ahead = this.#ahead.filter(({ start }) => start >= batch.end);
      if (this.#ahead.length === 0) this.#furtherAhead = undefined;
      this.damaged ||= batch.damaged;
      for (this.#at = 0; this.#at < batch.entries.length; this.#at++) this.#read(this.#entry, passages);
      yield passages;
    }
  }

  call(id: string): Call | undefined {
    if (id) this.#lookBack(id);
    const found = this.#calls.get(id);
    const { start } = this.#entry;
    if (!found || start - found.end >= CALL_REACH) return undefined;
    this.#needs = Math.min(this.#needs, found.end - 1);
    return found.call;
  }

  *earlier(needle?: string): Generator<Json> {
    const { entries, start } = this.#batch;
    const floor = this.#entry.start - NEIGHBOUR_REACH;
    for (let at = this.#at - 1; at >= 0; at--) yield entries[at]!.record;
    for (const entry of entriesBefore(this.#file, start, floor, needle)) yield entry.record;
  }

  *later(): Generator<Json> {
    const { entries } = this.#batch;
    const limit = this.#entry.end + NEIGHBOUR_REACH;
    for (let at = this.#at + 1, last = this.#at + LATER_RECORDS; at <= last; at++) {
      const entry = entries[at] ?? this.#entryAhead(at - entries.length);
      if (!entry || entry.start >= limit) return;
      yield entry.record;
    }
  }

  sideFile(name: string): string | undefined {
    for (const file of sideFilePaths(this.#file.path, name)) {
      this.sideFiles[file] = sideFileStamp(file);
      const content = readSideFile(file);
      this.damaged ||= content?.whole === false;
      if (content) return content.text;
    }
    return undefined;
  }

  /** Counted from the end of the batch. */
  #entryAhead(index: number): Entry | undefined {
    if (index === this.#ahead.length) {
      const next = (this.#furtherAhead ??= entriesAfter(this.#file, this.#batch.end)).next();
      if (!next.done) this.#ahead.push(next.value);
    }
    return this.#ahead[index];
  }

  /** Goes on from where the last look ended, so that many missing calls cost no more than one. */
  #lookBack(id: string): void {
    while (!this.#calls.has(id)) {
      const next = this.#earlierCalls.next();
      if (next.done) return;
      for (const [other, call] of this.#format.calls(next.value.record).reverse()) {
        if (!this.#calls.has(other)) this.#calls.set(other, { call, end: next.value.end });
      }
    }
  }

  get #entry(): Entry {
    return this.#batch.entries[this.#at]!;
  }

  #read({ record, start, end }: Entry, passages: Passage[]): void {
    for (const [id, call] of this.#format.calls(record)) this.#calls.set(id, { call, end });
    if (this.#format.isCompaction(record)) this.compaction = { time: this.#timeOf(record), start };
    const turn = this.#format.turn(record, this.earlier());
    if (turn) this.turns.push({ ...turn, start });
    for (const saying of this.#format.sayings(record, this)) {
      const { kind, call, failed, exitCode, unfinished, cancelled, denied, task, helper, aside } = saying;
      const text = textOf(saying);
      if (!isWorthFinding(saying, text)) continue;
      const previous = passages.at(-1);
      const index = previous?.start === start ? previous.index + 1 : 0;
      const key = saying.key || `${this.#name}:${start}:${index}`;
      const time = this.#timeOf(record);
      passages.push({
        kind,
        text,
        key,
        call,
        failed,
        exitCode,
        unfinished,
        cancelled,
        denied,
        task,
        helper,
        aside,
        time,
        start,
        end,
        index,
        needs: start,
      });
    }
    const last = passages.at(-1);
    if (last?.start !== start) return;
    last.needs = Math.min(last.needs, this.#needs);
    this.#needs = Infinity;
  }

  /** A record with no time has that of a record just before it, or else that of the file's start. */
  #timeOf(record: Json): number {
    const own = timeOf(record);
    if (own !== undefined) return own;
    let looked = 0;
    for (const earlier of this.earlier()) {
      const time = timeOf(earlier);
      if (time !== undefined) return time;
      if (++looked === DATED_NEIGHBOURS) break;
    }
    return (this.#started ??= readHead(this.#file, this.#format)?.started ?? 0);
  }
}

function textOf({ kind, text }: Saying): string {
  if (kind === 'tool_call' || kind === 'tool_output') return text;
  return displayed(kind === 'typed' ? text.replace(CATCH_UP, '') : text);
}

/** A command that ended in silence has a passage with no text, which tells how it ended. */
function isWorthFinding({ call, failed, exitCode }: Saying, text: string): boolean {
  return (
    !call?.recall && !text.startsWith(NOTE_PREFIX) && (failed === true || exitCode !== undefined || /\S/.test(text))
  );
}
