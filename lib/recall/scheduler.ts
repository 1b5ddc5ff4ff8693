// Lets many searches share one thread, so that a small one never waits for a large one.
import { setImmediate } from 'node:timers/promises';
import type { Steps } from '../transcripts/pace.js';

const TURN_MS = 1;
/** Searches that have run for longer than this continue one at a time, since each may hold much memory. */
const LONG_MS = 250;

export class Scheduler {
  #lastLongRun: Promise<void> = Promise.resolve();

  /** Rejects with the signal's reason at the first pause after it aborts. */
  async run<Result>(steps: Steps<Result>, signal: AbortSignal): Promise<Result> {
    let release: (() => void) | undefined;
    let spent = 0;
    try {
      for (;;) {
        signal.throwIfAborted();
        const started = performance.now();
        let step = steps.next();
        while (!step.done && !step.value && performance.now() - started < TURN_MS) step = steps.next();
        if (step.done) return step.value;
        spent += performance.now() - started;
        if (step.value) {
          release?.();
          [release, spent] = [undefined, 0];
          await step.value;
        } else if (spent > LONG_MS && !release) {
          const previous = this.#lastLongRun;
          this.#lastLongRun = new Promise((resolve) => (release = resolve));
          await previous;
        }
        await setImmediate();
      }
    } finally {
      release?.();
    }
  }
}
