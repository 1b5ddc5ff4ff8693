// Two kinds of Bloom filter over grams. A block's filter is small and often wrong. A segment's summary covers many
// blocks, whose grams mostly repeat, so it has more bits for each gram. Each filter has its own salt, so that no two
// give the same false answers.
import type { Literal } from './grams.js';

const MAX_WORDS = 0xffff;
const MAX_SUMMARY_GRAMS = 512 * 1024;
/** The hash multipliers for grams of three and of four bytes. */
const [THREE, FOUR] = [0x85ebca6b | 0, 0x9e3779b1 | 0];
/** A term of three bytes has only one gram, so those grams get more bits of a summary. */
const SUMMARY_PROBES = { three: 4, four: 2 };
const SUMMARY_BITS_PER_GRAM = 5;
/** The most that a summary may take, as a share of the text. */
const SUMMARY_SHARE = 0.07;
/** A summary of twice this size or more begins with a bit for each three letters from a to z, which is never wrong. */
const LETTER_WORDS = Math.ceil(26 ** 3 / 32);

export function fillBlockBitmap(bitmap: Int32Array, text: Uint8Array, salt: number): void {
  const three = salted(THREE, salt);
  const four = salted(FOUR, salt);
  const words = bitmap.length;
  for (let at = 0, gram = 0; at < text.length; at++) {
    gram = (gram << 8) | text[at]!;
    setBit(bitmap, bitFor(Math.imul(gram, four), words));
    setBit(bitmap, bitFor(Math.imul(gram << 8, three), words));
  }
}

/** The summary is empty, and rules out nothing, if the text hardly repeats. */
export function summaryOf(text: Uint8Array, salt: number): Int32Array {
  const grams = distinctGrams(text);
  if (grams.length === MAX_SUMMARY_GRAMS) return new Int32Array(0);
  const wanted = wordsFor(Math.min(text.length * SUMMARY_SHARE, (grams.length * SUMMARY_BITS_PER_GRAM) / 8));
  // A short text repeats little and would fill its summary, so it gets the table of letters early.
  const words = wanted < LETTER_WORDS / 2 ? wanted : Math.max(wanted, 2 * LETTER_WORDS);
  const bitmap = new Int32Array(words);
  for (const gram of grams) {
    for (let probe = 0; probe < SUMMARY_PROBES.four; probe++)
      setBit(bitmap, summaryBit(gram, FOUR, salt, probe, words));
    for (let probe = 0; probe < SUMMARY_PROBES.three; probe++)
      setBit(bitmap, summaryBit(gram << 8, THREE, salt, probe, words));
  }
  return bitmap;
}

/** Each gram of four bytes about once. A gram is listed again after another has taken its slot in the table. */
function distinctGrams(text: Uint8Array): Int32Array {
  const grams = new Int32Array(Math.min(text.length, MAX_SUMMARY_GRAMS));
  const table = new Int32Array(0x10000);
  let count = 0;
  for (let at = 0, gram = 0; at < text.length && count < grams.length; at++) {
    gram = (gram << 8) | text[at]!;
    const slot = Math.imul(gram, FOUR) >>> 16;
    grams[count] = gram;
    count += Number(table[slot] !== gram);
    table[slot] = gram;
  }
  return grams.subarray(0, count);
}

/** The block's bitmap is the `words` of the page from `from` on. */
export function blockMayHold(page: Int32Array, from: number, words: number, salt: number, literal: Literal): boolean {
  const three = salted(THREE, salt);
  const four = salted(FOUR, salt);
  for (const gram of literal.fours) if (bitAt(page, from, bitFor(Math.imul(gram, four), words)) === 0) return false;
  for (const gram of literal.threes) if (bitAt(page, from, bitFor(Math.imul(gram, three), words)) === 0) return false;
  return true;
}

export function summaryMayHold(bitmap: Int32Array, salt: number, { threes, fours }: Literal): boolean {
  const holds = (gram: number, multiplier: number, probes: number): boolean => {
    for (let probe = 0; probe < probes; probe++) {
      if (bitAt(bitmap, 0, summaryBit(gram, multiplier, salt, probe, bitmap.length)) === 0) return false;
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

function summaryBit(gram: number, multiplier: number, salt: number, probe: number, words: number): number {
  const reserved = words >= 2 * LETTER_WORDS ? LETTER_WORDS : 0;
  if (reserved > 0 && multiplier === THREE) {
    const bit = 26 * (26 * letterAt(gram, 24) + letterAt(gram, 16)) + letterAt(gram, 8);
    if (bit < 26 ** 3) return bit;
  }
  const mixed = Math.imul(gram, multiplier) + salt + Math.imul(probe, 0x632be5ab);
  return 32 * reserved + bitFor(Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d), words - reserved);
}

/** From 0 for `a`. Any other byte is out of the table's range. */
function letterAt(gram: number, shift: number): number {
  const letter = (((gram >>> shift) & 0xff) - 0x61) >>> 0;
  return letter < 26 ? letter : 26 ** 3;
}

/** The top 16 bits of a hash choose the word, and the next five the bit. */
function bitFor(hash: number, words: number): number {
  return ((Math.imul(hash >>> 16, words) >>> 16) << 5) | ((hash >>> 11) & 31);
}

function bitAt(page: Int32Array, from: number, bit: number): number {
  return (page[from + (bit >>> 5)]! >>> bit) & 1;
}

function setBit(bitmap: Int32Array, bit: number): void {
  bitmap[bit >>> 5]! |= 1 << bit;
}
