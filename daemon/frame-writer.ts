import { setMaxListeners } from 'node:events';

/** What a door gives the daemon of one connection. */
export interface FrameSink {
  /** Calls `written` once the system has taken the text, or the connection has ended. */
  write(text: string, written: () => void): void;
  destroy(): void;
}

/** Twice the largest page, so that only a client that has stopped reading gets here. */
const BACKLOG_CHARACTERS = 8 * 1024 * 1024;

/** The sending side of a connection. Lines of one tick go out in one write. */
export class FrameWriter {
  readonly #sink: FrameSink;
  readonly #closing = new AbortController();
  #unsent = '';
  #backlog = 0;
  readonly #drainWaiters: (() => void)[] = [];

  constructor(sink: FrameSink) {
    this.#sink = sink;
    setMaxListeners(0, this.closed);
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  get lagging(): boolean {
    return this.#backlog > BACKLOG_CHARACTERS;
  }

  send(line: string): void {
    if (this.closed.aborted) return;
    if (this.#unsent === '') process.nextTick(() => this.#flush());
    this.#unsent += line;
    this.#backlog += line.length;
  }

  /** For what the client did not ask for just now. One that lags is dropped, and catches up by `seq`. */
  push(line: string): void {
    if (this.lagging) this.close();
    else this.send(line);
  }

  drained(): Promise<void> {
    if (this.#backlog === 0 || this.closed.aborted) return Promise.resolve();
    return new Promise((resolve) => this.#drainWaiters.push(resolve));
  }

  close(): void {
    this.#closing.abort();
    this.#sink.destroy();
    this.#wakeWaiters();
  }

  #flush(): void {
    const text = this.#unsent;
    this.#unsent = '';
    if (this.closed.aborted) return;
    this.#sink.write(text, () => {
      this.#backlog -= text.length;
      if (this.#backlog === 0) this.#wakeWaiters();
    });
  }

  #wakeWaiters(): void {
    for (const wake of this.#drainWaiters.splice(0)) wake();
  }
}
