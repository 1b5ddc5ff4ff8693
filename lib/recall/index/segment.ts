// A segment is a few megabytes of a transcript, indexed in one go and never changed.
import { crc32 } from 'node:zlib';
import { NEWLINE } from '../../protocol/frames.js';
import type { Vendor } from '../../protocol/sessions.js';
import { Excerpt, type Mark } from '../../transcripts/excerpt.js';
import type { TranscriptFile } from '../../transcripts/file.js';
import { bitmapWriter } from './bitmaps.js';
import { BlockWriter } from './blocks.js';
import type { Page } from './pages.js';
import type { Outline } from './sieve.js';
import type { Range, Skims, SkimTable } from './skims.js';

export const SEGMENT_BYTES = 4 * 1024 * 1024;
/** The most that a summary may take, as a share of the text. */
const SUMMARY_SHARE = 0.07;
const CHECKSUM_CHUNK_BYTES = 512 * 1024;

export interface SegmentFacts extends Outline {
  start: number;
  end: number;
  /** Of the transcript's bytes, to tell an append from a rewrite. */
  checksum: number;
  /** It is a last line with no newline, and holds only until the file grows. */
  unfinished?: boolean;
  damaged: boolean;
  compaction?: Mark;
  /** Each with its stamp. */
  sideFiles: [path: string, stamp: string][];
}

export interface Segment extends SegmentFacts {
  summary: Page;
  blocks: Page;
}

export interface Built {
  facts: SegmentFacts;
  summary: Int32Array;
  blocks: Int32Array;
  skimTable: SkimTable;
}

export function buildSegment(file: TranscriptFile, vendor: Vendor, { start, end }: Range, skims: Skims): Built {
  // Taken first: if the file changes meanwhile, the next check fails.
  const checksum = checksumOf(file, start, end);
  const unfinished = file.read(end - 1, end)[0] !== NEWLINE;
  const excerpt = new Excerpt(file, vendor, start, end);
  const writer = new BlockWriter(start, skims);
  bitmapWriter.beginSegment();
  for (const passages of excerpt.batches()) for (const passage of passages) writer.add(passage);
  const blocks = writer.finish();
  const { traits, characters } = writer;
  const [oldest, newest] = traits === 0 ? [0, 0] : [writer.oldest, writer.newest];
  const { compaction, damaged } = excerpt;
  const sideFiles = Object.entries(excerpt.sideFiles);
  return {
    facts: {
      start,
      end,
      oldest,
      newest,
      traits,
      checksum,
      unfinished,
      damaged: damaged || file.cutShort,
      compaction,
      sideFiles,
    },
    summary: bitmapWriter.summary(characters * SUMMARY_SHARE, start),
    blocks,
    skimTable: writer.skimTable,
  };
}

export function checksumOf(file: TranscriptFile, start: number, end: number): number {
  let checksum = 0;
  for (let from = start; from < end; from += CHECKSUM_CHUNK_BYTES) {
    checksum = crc32(file.read(from, Math.min(end, from + CHECKSUM_CHUNK_BYTES)), checksum);
  }
  return checksum;
}
