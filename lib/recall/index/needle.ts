const HASH_BITS = 10;
/** One bit of a word for each offset. */
const MAX_STRIDE = 32;

/** How far past the end of a text a search may read. */
export const OVERREAD_BYTES = 3;

/**
 * Finds some bytes by looking at only one short gram in every `stride`: wherever they start, they hold such a sample.
 * On a few kilobytes that is several times faster than `Buffer.includes`.
 */
export class Needle {
  readonly #bytes: Uint8Array;
  readonly #gram: number;
  readonly #stride: number;
  /** By a gram's hash, the offsets at which the needle may have it. */
  readonly #offsets = new Int32Array(1 << HASH_BITS);

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#gram = Math.min(4, Math.ceil(bytes.length / 2));
    this.#stride = Math.min(MAX_STRIDE, bytes.length - this.#gram + 1);
    const padded = new DataView(Uint8Array.of(...bytes, ...new Uint8Array(OVERREAD_BYTES)).buffer);
    for (let offset = 0; offset < this.#stride; offset++)
      this.#offsets[hashAt(padded, offset, this.#gram)]! |= 1 << offset;
  }

  isIn(text: DataView, start: number, end: number): boolean {
    const gram = this.#gram;
    const stride = this.#stride;
    const offsets = this.#offsets;
    for (let at = start + stride - 1; at + gram <= end; at += stride) {
      for (let left = offsets[hashAt(text, at, gram)]!; left !== 0; left &= left - 1) {
        if (this.#isAt(text, at - (31 - Math.clz32(left & -left)), end)) return true;
      }
    }
    return false;
  }

  #isAt(text: DataView, start: number, end: number): boolean {
    const bytes = this.#bytes;
    if (start + bytes.length > end) return false;
    for (let at = 0; at < bytes.length; at++) if (text.getUint8(start + at) !== bytes[at]) return false;
    return true;
  }
}

function hashAt(text: DataView, at: number, gram: number): number {
  return Math.imul(text.getInt32(at, true) << (32 - 8 * gram), 0x9e3779b1) >>> (32 - HASH_BITS);
}
