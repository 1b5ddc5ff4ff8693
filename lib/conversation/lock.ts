/** Who goes first. Within a priority it is first come, first served. */
export const PRIORITY = { vendorTurn: 0, steer: 1, queued: 2 } as const;

type Priority = (typeof PRIORITY)[keyof typeof PRIORITY];

/** A session's lock: one root turn, compaction or terminal at a time. */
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
