// A transcript's index on disk is a log. Each entry is a JSON header, after its length and checksum, and then its
// segment's two pages. It holds no text, and whatever is wrong with it only costs indexing again.
import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import type { BuiltSegment, Page, Segment, SegmentFacts } from './segment.js';

const PREFIX_BYTES = 8;
const USUAL_HEADER_BYTES = 1024;

/** The transcript, as it was when everything in the log so far was known to be true of it. */
export interface Subject {
  path: string;
  /** Stands for the build of oct and the stored secrets, since with others the text may differ. */
  edition: string;
  stamp: string;
  /** It was stamped late enough that no further change could keep the same stamp. */
  settled: boolean;
  /** Unpacked, if it is compressed. */
  size: number;
  /** The bytes before this were not compared when it last grew. */
  trusted: number;
}

type PageSize = [bytes: number, checksum: number];

interface Header {
  subject: Subject;
  segment?: { facts: SegmentFacts; summary: PageSize; blocks: PageSize };
}

export function readIndexFile(file: string): { subject?: Subject; segments: Segment[] } {
  const segments: Segment[] = [];
  let subject: Subject | undefined;
  try {
    const descriptor = fs.openSync(file, 'r+');
    try {
      const { size } = fs.fstatSync(descriptor);
      let position = 0;
      for (let entry; position < size && (entry = readEntry(file, descriptor, position, size)); position = entry.end) {
        subject = entry.subject;
        if (entry.segment) segments.push(entry.segment);
      }
      if (position < size) fs.ftruncateSync(descriptor, position);
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return { segments: [] };
  }
  return { subject, segments };
}

/** If the cache cannot be written, the segment lives in memory. */
export function appendSegment(file: string, subject: Subject, { facts, summary, blocks }: BuiltSegment): Segment {
  const segment = { facts, summary: sizeOf(summary), blocks: sizeOf(blocks) };
  const position = append(file, { subject, segment }, [summary, blocks]);
  if (position !== undefined) return segmentAt(file, position, segment);
  const inMemory = (words: Int32Array): Page => ({ position: 0, bytes: words.byteLength, checksum: 0, words });
  return { facts, summary: inMemory(summary), blocks: inMemory(blocks) };
}

export function appendSubject(file: string, subject: Subject): void {
  append(file, { subject }, []);
}

/** Undefined if the file was deleted or damaged. */
export function readPage({ file, position, bytes, checksum }: Page): Uint8Array | undefined {
  try {
    const descriptor = fs.openSync(file!, 'r');
    try {
      const page = Buffer.allocUnsafeSlow(bytes);
      return fs.readSync(descriptor, page, 0, bytes, position) === bytes && crc32(page) === checksum ? page : undefined;
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
}

export function removeIndexFile(file: string): void {
  try {
    fs.rmSync(file, { force: true });
  } catch {
    // What is left describes a transcript by its checksums, and will be found out again.
  }
}

function sizeOf(words: Int32Array): PageSize {
  return [words.byteLength, crc32(words)];
}

function segmentAt(
  file: string,
  position: number,
  { facts, summary, blocks }: NonNullable<Header['segment']>,
): Segment {
  const page = (at: number, [bytes, checksum]: PageSize): Page => ({
    file,
    position: at,
    bytes,
    checksum,
  });
  return { facts, summary: page(position, summary), blocks: page(position + summary[0], blocks) };
}

/** Returns where the pages lie. */
function append(file: string, header: Header, pages: Int32Array[]): number | undefined {
  const json = Buffer.from(JSON.stringify(header));
  const prefix = Uint32Array.of(json.length, crc32(json));
  const entry = Buffer.concat(
    [prefix, json, ...pages].map((part) => new Uint8Array(part.buffer, part.byteOffset, part.byteLength)),
  );
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.appendFileSync(file, entry, { mode: 0o600 });
    return fs.statSync(file).size - entry.length + PREFIX_BYTES + json.length;
  } catch {
    return undefined;
  }
}

function readEntry(
  file: string,
  descriptor: number,
  position: number,
  size: number,
): { subject: Subject; segment?: Segment; end: number } | undefined {
  const read = (length: number): Buffer => {
    const bytes = Buffer.allocUnsafe(Math.min(length, size - position));
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, bytes.length, position));
  };
  const first = read(USUAL_HEADER_BYTES);
  if (first.length < PREFIX_BYTES) return undefined;
  const length = PREFIX_BYTES + first.readUInt32LE(0);
  const json = (length <= first.length ? first : read(length)).subarray(PREFIX_BYTES, length);
  if (json.length === 0 || crc32(json) !== first.readUInt32LE(4)) return undefined;
  const { subject, segment } = JSON.parse(json.toString()) as Header;
  const end = position + length + (segment ? segment.summary[0] + segment.blocks[0] : 0);
  return end <= size ? { subject, segment: segment && segmentAt(file, position + length, segment), end } : undefined;
}
