// Two kinds of Bloom filter over grams. A block's is small and crowded; a segment's summary covers many blocks, whose
// grams mostly repeat, and can afford to be sure. Each is salted, so no two give the same false answers.
import type { Literal } from './grams.js';

const MAX_WORDS = 0xffff;
const MAX_MET = 512 * 1024;
const [THREE, FOUR] = [0x85ebca6b | 0, 0x9e3779b1 | 0];
/** A term of three bytes has no other gram to go by, so those get more bits of a summary. */
const SUMMARY_PROBES = { three: 4, four: 2 };
const SUMMARY_BITS_PER_GRAM = 5;
/** A summary of twice this size or more begins with a bit for each three letters from a to z, which is never wrong. */
const LETTER_WORDS = Math.ceil(26 ** 3 / 32);

interface BitmapWriter {
  beginSegment(): void;
  /** Fills `bitmap`, which has `wordsFor` its size, from a block's text. */
  block(text: Uint8Array, salt: number, bitmap: Int32Array): void;
  /** Of all the blocks since `beginSegment`. It is empty, and rules out nothing, if their text hardly repeats. */
  summary(maxSize: number, salt: number): Int32Array;
}

export const bitmapWriter = createBitmapWriter();

/** A closure, because its loop runs for every byte of text, and is much faster over tables that V8 knows are fixed. */
function createBitmapWriter(): BitmapWriter {
  // A byte for each bit of the bitmap in hand, since a store costs less than a read and a store.
  const flagWords = new Int32Array(MAX_WORDS * 8);
  const flags = new Uint8Array(flagWords.buffer);
  // The 4-grams met in this segment, each about once: `recent` remembers the last one in each slot.
  const met = new Int32Array(MAX_MET);
  const recent = new Int32Array(0x10000);
  let metCount = 0;

  function mark(bytes: Uint8Array, words: number, salt: number): void {
    const three = salted(THREE, salt);
    const four = salted(FOUR, salt);
    const capacity = met.length;
    let count = metCount;
    for (let at = 0, gram = 0; at < bytes.length; at++) {
      gram = (gram << 8) | bytes[at]!;
      const slot = Math.imul(gram, 0x9e3779b1) >>> 16;
      if (recent[slot] !== gram && count < capacity) met[count++] = recent[slot] = gram;
      flags[placeOf(Math.imul(gram, four), words)] = 1;
      flags[placeOf(Math.imul(gram << 8, three), words)] = 1;
    }
    metCount = count;
  }

  /** The product gathers four flags into four neighbouring bits. */
  function pack(bitmap: Int32Array): void {
    for (let word = 0; word < bitmap.length; word++) {
      let bits = 0;
      for (let part = 0; part < 8; part++)
        bits |= (Math.imul(flagWords[8 * word + part]!, 0x01020408) >>> 24) << (4 * part);
      bitmap[word] = bits;
    }
    flagWords.fill(0, 0, 8 * bitmap.length);
  }

  function markSummary(gram: number, multiplier: number, probes: number, words: number, salt: number): void {
    for (let probe = 0; probe < probes; probe++) flags[summaryPlace(gram, multiplier, salt, probe, words)] = 1;
  }

  return {
    beginSegment() {
      recent.fill(0);
      metCount = 0;
    },
    block(text, salt, bitmap) {
      mark(text, bitmap.length, salt);
      pack(bitmap);
    },
    summary(maxSize, salt) {
      if (metCount === MAX_MET) return new Int32Array(0);
      const words = wordsFor(Math.min(maxSize, (metCount * SUMMARY_BITS_PER_GRAM) / 8));
      // A short text repeats little and would fill its share, so it gets room for the letters as soon as that pays.
      const bitmap = new Int32Array(words < LETTER_WORDS / 2 ? words : Math.max(words, 2 * LETTER_WORDS));
      for (let at = 0; at < metCount; at++) {
        markSummary(met[at]!, FOUR, SUMMARY_PROBES.four, bitmap.length, salt);
        markSummary(met[at]! << 8, THREE, SUMMARY_PROBES.three, bitmap.length, salt);
      }
      pack(bitmap);
      return bitmap;
    },
  };
}

/** The block's bitmap is the `words` of the page from `from` on. */
export function blockMayHold(page: Int32Array, from: number, words: number, salt: number, literal: Literal): boolean {
  const three = salted(THREE, salt);
  const four = salted(FOUR, salt);
  for (const gram of literal.fours) if (bitAt(page, from, placeOf(Math.imul(gram, four), words)) === 0) return false;
  for (const gram of literal.threes) if (bitAt(page, from, placeOf(Math.imul(gram, three), words)) === 0) return false;
  return true;
}

export function summaryMayHold(bitmap: Int32Array, salt: number, { threes, fours }: Literal): boolean {
  const holds = (gram: number, multiplier: number, probes: number): boolean => {
    for (let probe = 0; probe < probes; probe++) {
      if (bitAt(bitmap, 0, summaryPlace(gram, multiplier, salt, probe, bitmap.length)) === 0) return false;
    }
    return true;
  };
  return (
    bitmap.length === 0 ||
    (fours.every((gram) => holds(gram, FOUR, SUMMARY_PROBES.four)) &&
      threes.every((gram) => holds(gram, THREE, SUMMARY_PROBES.three)))
  );
}

export function wordsFor(size: number): number {
  return Math.max(1, Math.min(MAX_WORDS, Math.round(size / 4)));
}

function salted(multiplier: number, salt: number): number {
  return (multiplier ^ Math.imul(salt, 0x27d4eb2f)) | 1;
}

function summaryPlace(gram: number, multiplier: number, salt: number, probe: number, words: number): number {
  const reserved = words >= 2 * LETTER_WORDS ? LETTER_WORDS : 0;
  if (reserved > 0 && multiplier === THREE) {
    const place = 26 * (26 * letterAt(gram, 24) + letterAt(gram, 16)) + letterAt(gram, 8);
    if (place < 26 ** 3) return place;
  }
  const mixed = Math.imul(gram, multiplier) + salt + Math.imul(probe, 0x632be5ab);
  return 32 * reserved + placeOf(Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d), words - reserved);
}

/** From 0 for `a`. Any other byte is out of the table's range. */
function letterAt(gram: number, shift: number): number {
  const letter = (((gram >>> shift) & 0xff) - 0x61) >>> 0;
  return letter < 26 ? letter : 26 ** 3;
}

/** The top 16 bits of a hash choose the word, and the next five the bit. */
function placeOf(hash: number, words: number): number {
  return ((Math.imul(hash >>> 16, words) >>> 16) << 5) | ((hash >>> 11) & 31);
}

function bitAt(page: Int32Array, from: number, place: number): number {
  return (page[from + (place >>> 5)]! >>> place) & 1;
}
