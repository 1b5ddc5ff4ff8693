// Text as the index sees it: folded, with one space for any run of white space, in bytes like those of UTF-8.
// `+` and `-` count as white space, so that a phrase is found across the lines of a diff.
// A gram is three or four such bytes in one integer.
import { fold } from '../../protocol/terms.js';

const CHUNK_UNITS = 32 * 1024;
const SPACE = 0x20;
/** Below this lead surrogate lie the scripts that have case. Their letters count by the lead alone. */
const FIRST_CASELESS_LEAD = 0xd83c;

const unitBytes = Buffer.alloc(2 * CHUNK_UNITS);
const units = new Uint16Array(unitBytes.buffer, unitBytes.byteOffset, CHUNK_UNITS);
const bytes = new Uint8Array(3 * CHUNK_UNITS);
/** Filled in as characters are met. */
const FOLDED = new Uint16Array(0x10000);
for (let unit = 0; unit < 0x80; unit++) FOLDED[unit] = foldUnit(unit);

/** The bytes are good until it returns. */
type Take = (bytes: Uint8Array, length: number) => void;

/** Calls `take` with the text's bytes, a chunk at a time. */
export function eachChunk(text: string, take: Take): void {
  for (let start = 0, previous = 0; start < text.length; start += CHUNK_UNITS) {
    const count =
      unitBytes.write(text.length <= CHUNK_UNITS ? text : text.slice(start, start + CHUNK_UNITS), 'utf16le') / 2;
    take(bytes, encode(count, previous));
    previous = FOLDED[units[count - 1]!]!;
  }
}

export function encodeText(texts: string[]): Buffer {
  const chunks: Buffer[] = [];
  for (const text of texts) eachChunk(text, (chunk, length) => chunks.push(Buffer.from(chunk.subarray(0, length))));
  return Buffer.concat(chunks);
}

/** A string that is looked for. A text that holds it has these bytes, and so all of these grams. */
export interface Literal {
  bytes: Buffer;
  threes: number[];
  fours: number[];
}

export function literalOf(text: string): Literal {
  const literal: Literal = { bytes: encodeText([text]), threes: [], fours: [] };
  let gram = 0;
  literal.bytes.forEach((byte, at) => {
    gram = (gram << 8) | byte;
    if (at >= 2) literal.threes.push(gram << 8);
    if (at >= 3) literal.fours.push(gram);
  });
  return literal;
}

function encode(count: number, previous: number): number {
  let length = 0;
  for (let at = 0; at < count; at++) {
    const raw = units[at]!;
    const unit = raw < 0x80 ? FOLDED[raw]! : (FOLDED[raw] ||= foldUnit(raw));
    if (unit < 0x80) {
      bytes[length] = unit;
      // Moves on unless this and the one before are both spaces. A branch here would often be guessed wrong.
      length += -((unit ^ SPACE) | (previous ^ SPACE)) >>> 31;
    } else if (!(unit >> 10 === 0x37 && previous >= 0xd800 && previous < FIRST_CASELESS_LEAD)) {
      if (unit >= 0x800) bytes[length++] = 0xe0 | (unit >> 12);
      bytes[length++] = (unit >= 0x800 ? 0x80 : 0xc0) | ((unit >> 6) & 0x3f);
      bytes[length++] = 0x80 | (unit & 0x3f);
    }
    previous = unit;
  }
  return length;
}

function foldUnit(unit: number): number {
  const character = String.fromCharCode(unit);
  return /[\s+-]/.test(character) ? SPACE : fold(character).charCodeAt(0);
}
