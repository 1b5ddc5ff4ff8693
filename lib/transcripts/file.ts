import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Decompress } from 'fzstd';
import { NEWLINE } from '../protocol/frames.js';

const FIRST_SCAN_BYTES = 2 * 1024;
const SCAN_BYTES = 16 * 1024;

/** Bytes are parsed as soon as they are read, so most reads can share one buffer. */
const scratch = Buffer.allocUnsafeSlow(512 * 1024);

export function isCompressed(file: string): boolean {
  return file.endsWith('.zst');
}

/** A transcript's bytes, as they were when it was opened. */
export class TranscriptFile {
  readonly path: string;
  readonly size: number;
  /** It is compressed, and the rest could not be unpacked. */
  readonly cutShort: boolean;
  readonly #descriptor: number;

  private constructor(file: string, descriptor: number, cutShort = false) {
    this.path = file;
    this.size = fs.fstatSync(descriptor).size;
    this.cutShort = cutShort;
    this.#descriptor = descriptor;
  }

  /** Unpacks a compressed one at once, or at least its first `wanted` bytes. */
  static open(file: string, wanted = Infinity): TranscriptFile {
    const steps = TranscriptFile.opening(file, wanted);
    for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
  }

  /** Opens it in short steps. Unpacked text goes to a file with no name, which costs no memory and leaves no trace. */
  static *opening(file: string, wanted = Infinity): Generator<void, TranscriptFile> {
    const source = new TranscriptFile(file, fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK));
    if (!isCompressed(file)) return source;
    let target: number | undefined;
    try {
      target = openNameless();
      const whole = yield* unpack(source, target, wanted);
      const opened = new TranscriptFile(file, target, !whole);
      target = undefined;
      return opened;
    } finally {
      source.close();
      if (target !== undefined) fs.closeSync(target);
    }
  }

  /** The bytes are good until the next read of any transcript. */
  read(start: number, end: number): Buffer {
    const length = end - start;
    const buffer = length <= scratch.length ? scratch : Buffer.allocUnsafeSlow(length);
    return buffer.subarray(0, fs.readSync(this.#descriptor, buffer, 0, length, start));
  }

  /** The start of the line that holds `position`, or `floor` if that is later. */
  lineStart(position: number, floor = 0): number {
    for (let end = position, size = FIRST_SCAN_BYTES; end > floor; end -= size, size = SCAN_BYTES) {
      const start = Math.max(floor, end - size);
      const newline = this.read(start, end).lastIndexOf(NEWLINE);
      if (newline >= 0) return start + newline + 1;
    }
    return floor;
  }

  /** Just past the newline of the line that holds `position`, or the end of the file. */
  lineEnd(position: number): number {
    for (let start = position; start < this.size; start += SCAN_BYTES) {
      const newline = this.read(start, Math.min(this.size, start + SCAN_BYTES)).indexOf(NEWLINE);
      if (newline >= 0) return start + newline + 1;
    }
    return this.size;
  }

  close(): void {
    fs.closeSync(this.#descriptor);
  }
}

export function withFile<Result>(file: string, wanted: number, use: (file: TranscriptFile) => Result): Result {
  const opened = TranscriptFile.open(file, wanted);
  try {
    return use(opened);
  } finally {
    opened.close();
  }
}

function openNameless(): number {
  const name = path.join(os.tmpdir(), `oct-${randomUUID()}`);
  const descriptor = fs.openSync(name, 'wx+', 0o600);
  fs.unlinkSync(name);
  return descriptor;
}

/** Returns whether the compressed data was sound. */
function* unpack(source: TranscriptFile, target: number, wanted: number): Generator<void, boolean> {
  let written = 0;
  const decoder = new Decompress((bytes) => {
    fs.writeFileSync(target, bytes);
    written += bytes.length;
  });
  for (let start = 0; start < source.size && written < wanted; start += SCAN_BYTES) {
    const end = Math.min(source.size, start + SCAN_BYTES);
    try {
      decoder.push(new Uint8Array(source.read(start, end)), end === source.size);
    } catch (error) {
      if (error instanceof Error && 'syscall' in error) throw error;
      return false;
    }
    yield;
  }
  return true;
}
