import { fstatSync, writeSync } from 'node:fs';
import { EXIT, hasCode } from '../../protocol/errors.js';

/** stdout or stderr. Node's stream over it takes a millisecond to set up, so it is opened only for a terminal that is asked about. */
export class Outlet {
  readonly #descriptor: 1 | 2;
  #stream: NodeJS.WriteStream | null | undefined;

  constructor(descriptor: 1 | 2) {
    this.#descriptor = descriptor;
  }

  get terminal(): NodeJS.WriteStream | undefined {
    if (this.#stream === undefined)
      this.#stream = fstatSync(this.#descriptor).isCharacterDevice() && this.#open().isTTY ? this.#open() : null;
    return this.#stream?.isTTY ? this.#stream : undefined;
  }

  write(text: string): void {
    if (this.#stream) return void this.#stream.write(text);
    let rest = Buffer.from(text);
    try {
      while (rest.length > 0) rest = rest.subarray(writeSync(this.#descriptor, rest));
    } catch (error) {
      if (hasCode(error, 'EPIPE')) return this.#descriptor === 1 ? process.exit(EXIT.done) : undefined;
      if (!hasCode(error, 'EAGAIN')) throw error;
      // A full pipe that does not block: only a stream can wait for it.
      (this.#stream = this.#open()).write(rest);
    }
  }

  drained(): Promise<unknown> {
    return new Promise((resolve) =>
      this.#stream?.writableLength ? this.#stream.write('', resolve) : resolve(undefined),
    );
  }

  #open(): NodeJS.WriteStream {
    return this.#descriptor === 1 ? process.stdout : process.stderr;
  }
}
