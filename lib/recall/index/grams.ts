// Text as the index sees it: folded, in UTF-8, and with one space for any run of white space.
// `+` and `-` count as white space, so that a phrase is found across the lines of a diff.
// A gram is three or four such bytes in one integer.
import { fold } from '../../protocol/terms.js';

export const MAX_BYTES_PER_UNIT = 3;
const SPACE = 0x20;
const NON_ASCII_SPACE = /[^\S\0-\x7f]/g;
/** What each byte is written as. */
const BYTES = Uint8Array.from({ length: 256 }, (_, byte) =>
  /[\t-\r+-]/.test(String.fromCharCode(byte)) ? SPACE : byte,
);

/** A string that is looked for. A text that holds it has these bytes, and so all of these grams. */
export interface Literal {
  bytes: Buffer;
  threes: number[];
  fours: number[];
}

export function literalOf(text: string): Literal {
  const literal: Literal = { bytes: encodeText(text), threes: [], fours: [] };
  let gram = 0;
  literal.bytes.forEach((byte, at) => {
    gram = (gram << 8) | byte;
    if (at >= 2) literal.threes.push(gram << 8);
    if (at >= 3) literal.fours.push(gram);
  });
  return literal;
}

export function encodeText(text: string): Buffer {
  const bytes = Buffer.allocUnsafe(MAX_BYTES_PER_UNIT * text.length);
  return bytes.subarray(0, encodeInto(bytes, 0, text));
}

/** Writes the text into `bytes` at offset `start`, and returns the offset after it. */
export function encodeInto(bytes: Buffer, start: number, text: string): number {
  const written = start + bytes.write(fold(text).replace(NON_ASCII_SPACE, ' '), start);
  let end = start;
  for (let at = start, previous = 0; at < written; at++) {
    const byte = BYTES[bytes[at]!]!;
    bytes[end] = byte;
    // This adds one unless both bytes are spaces. It is faster than a branch, which the processor cannot predict.
    end += -((byte ^ SPACE) | (previous ^ SPACE)) >>> 31;
    previous = byte;
  }
  return end;
}
