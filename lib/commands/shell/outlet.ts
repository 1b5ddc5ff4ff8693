import { fstatSync, writeSync } from 'node:fs';
import { hasCode } from '../../protocol/errors.js';

/** stdout or stderr. Node's stream over it takes a millisecond to set up, so it is opened only where it is needed. */
export class Outlet {
  /** Once the reader has gone, all that is written is dropped. */
  onReaderGone: () => void = () => {};
  readonly #descriptor: 1 | 2;
  #stream: NodeJS.WriteStream | undefined;
  #isTerminal: boolean | undefined;
  #isRead = true;

  constructor(descriptor: 1 | 2) {
    this.#descriptor = descriptor;
  }

  get terminal(): NodeJS.WriteStream | undefined {
    this.#isTerminal ??= fstatSync(this.#descriptor).isCharacterDevice() && this.#standard.isTTY === true;
    return this.#isTerminal ? this.#open() : undefined;
  }

  write(text: string): void {
    if (!this.#isRead) return;
    if (this.#stream) return void this.#stream.write(text);
    let rest = Buffer.from(text);
    try {
      while (rest.length > 0) rest = rest.subarray(writeSync(this.#descriptor, rest));
    } catch (error) {
      // A full pipe that does not block: only a stream can wait for it.
      if (hasCode(error, 'EAGAIN')) this.#open().write(rest);
      else this.#fail(error);
    }
  }

  /** From now on a slow reader does not hold up the process. What it has not taken waits in memory. */
  buffer(): void {
    const stats = fstatSync(this.#descriptor);
    if (stats.isFIFO() || stats.isSocket()) this.#open();
  }

  drained(): Promise<unknown> {
    return new Promise((resolve) =>
      this.#isRead && this.#stream?.writableLength ? this.#stream.write('', resolve) : resolve(undefined),
    );
  }

  get #standard(): NodeJS.WriteStream {
    return this.#descriptor === 1 ? process.stdout : process.stderr;
  }

  #open(): NodeJS.WriteStream {
    return (this.#stream ??= this.#standard.on('error', (error) => this.#fail(error)));
  }

  #fail(error: unknown): void {
    if (!hasCode(error, 'EPIPE', 'ECONNRESET')) throw error;
    this.#isRead = false;
    this.onReaderGone();
  }
}
