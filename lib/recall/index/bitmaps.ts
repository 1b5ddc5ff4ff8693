// Two kinds of Bloom filter over grams. A block's is small and crowded; a segment's summary covers many blocks, whose
// grams mostly repeat, and can afford to be sure. Each is salted, so no two give the same false answers.
import { eachChunk, type Grams } from './grams.js';

const MAX_WORDS = 0xffff;
const [THREE, FOUR] = [0x85ebca6b | 0, 0x9e3779b1 | 0];
/** A term of three bytes has no other gram to go by, so those get more bits of a summary. */
const SUMMARY_PROBES = { three: 4, four: 2 };
const SUMMARY_BITS_PER_GRAM = 5;

/** The 4-grams met in this segment, each about once: `recent` remembers the last one in each slot. */
const met = new Int32Array(512 * 1024);
const recent = new Int32Array(0x10000);
let metCount = 0;

export function beginSegment(): void {
  recent.fill(0);
  metCount = 0;
}

export function blockBitmap(texts: string[], size: number, salt: number): Int32Array {
  const bitmap = new Int32Array(wordsFor(size));
  let gram = 0;
  const take = (bytes: Uint8Array, length: number): void => void (gram = mark(bitmap, salt, gram, bytes, length));
  for (const text of texts) eachChunk(text, take);
  return bitmap;
}

/** Of all the blocks since `beginSegment`. It is empty, and rules out nothing, if their text hardly repeats. */
export function summaryBitmap(maxSize: number, salt: number): Int32Array {
  if (metCount >= met.length) return new Int32Array(0);
  const bitmap = new Int32Array(wordsFor(Math.min(maxSize, (metCount * SUMMARY_BITS_PER_GRAM) / 8)));
  for (let at = 0; at < metCount; at++) {
    const gram = met[at]!;
    for (let probe = 0; probe < SUMMARY_PROBES.four; probe++) set(bitmap, summaryHash(gram, FOUR, salt, probe));
    for (let probe = 0; probe < SUMMARY_PROBES.three; probe++) set(bitmap, summaryHash(gram << 8, THREE, salt, probe));
  }
  return bitmap;
}

/** The block's bitmap is the `words` from `from` on. */
export function blockMayHold(page: Int32Array, from: number, words: number, salt: number, grams: Grams): boolean {
  const [three, four] = [salted(THREE, salt), salted(FOUR, salt)];
  for (const gram of grams.fours) if (!isSet(page, from, words, Math.imul(gram, four))) return false;
  for (const gram of grams.threes) if (!isSet(page, from, words, Math.imul(gram, three))) return false;
  return true;
}

export function summaryMayHold(bitmap: Int32Array, salt: number, { threes, fours }: Grams): boolean {
  const holds = (gram: number, multiplier: number, probes: number): boolean => {
    for (let probe = 0; probe < probes; probe++) {
      if (!isSet(bitmap, 0, bitmap.length, summaryHash(gram, multiplier, salt, probe))) return false;
    }
    return true;
  };
  return (
    bitmap.length === 0 ||
    (fours.every((gram) => holds(gram, FOUR, SUMMARY_PROBES.four)) &&
      threes.every((gram) => holds(gram, THREE, SUMMARY_PROBES.three)))
  );
}

/** Runs for every byte of text that is ever indexed. */
function mark(bitmap: Int32Array, salt: number, gram: number, bytes: Uint8Array, length: number): number {
  const [three, four] = [salted(THREE, salt), salted(FOUR, salt)];
  let count = metCount;
  for (let at = 0; at < length; at++) {
    gram = (gram << 8) | bytes[at]!;
    set(bitmap, Math.imul(gram, four));
    set(bitmap, Math.imul(gram << 8, three));
    const slot = Math.imul(gram, FOUR) >>> 16;
    if (recent[slot] === gram) continue;
    recent[slot] = gram;
    if (count < met.length) met[count++] = gram;
  }
  metCount = count;
  return gram;
}

function wordsFor(size: number): number {
  return Math.max(1, Math.min(MAX_WORDS, Math.round(size / 4)));
}

function salted(multiplier: number, salt: number): number {
  return (multiplier ^ Math.imul(salt, 0x27d4eb2f)) | 1;
}

function summaryHash(gram: number, multiplier: number, salt: number, probe: number): number {
  const mixed = Math.imul(gram, multiplier) + salt + Math.imul(probe, 0x632be5ab);
  return Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d);
}

/** The top 16 bits of a hash choose the word, and the next five the bit. */
function set(bitmap: Int32Array, hash: number): void {
  bitmap[Math.imul(hash >>> 16, bitmap.length) >>> 16]! |= 1 << (hash >>> 11);
}

function isSet(page: Int32Array, from: number, words: number, hash: number): boolean {
  return (page[from + (Math.imul(hash >>> 16, words) >>> 16)]! & (1 << (hash >>> 11))) !== 0;
}
