/** A lower number gets the lock first. Waiters with the same priority get it in the order in which they asked. */
export const PRIORITY = { vendorTurn: 0, steer: 1, queued: 2 } as const;

type Priority = (typeof PRIORITY)[keyof typeof PRIORITY];

/** Runs one task at a time. A session holds its lock for each turn, compaction and terminal resume. */
export class Lock {
  #held = false;
  readonly #waiting: { priority: Priority; wake(): void }[] = [];

  get free(): boolean {
    return !this.#held;
  }

  async hold<Result>(task: () => Promise<Result>, priority: Priority = PRIORITY.queued): Promise<Result> {
    if (this.#held) {
      const index = this.#waiting.findLastIndex((waiter) => waiter.priority <= priority) + 1;
      await new Promise<void>((wake) => this.#waiting.splice(index, 0, { priority, wake }));
    }
    this.#held = true;
    try {
      return await task();
    } finally {
      const next = this.#waiting.shift();
      if (next) next.wake();
      else this.#held = false;
    }
  }
}
