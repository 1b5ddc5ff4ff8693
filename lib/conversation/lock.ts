/** Who goes first. Within a rank it is first come, first served. */
export const RANK = { vendorTurn: 0, steer: 1, queued: 2 } as const;

type Rank = (typeof RANK)[keyof typeof RANK];

/** A session's lock: one root turn, compaction or terminal at a time. */
export class Lock {
  #held = false;
  readonly #waiting: { rank: Rank; wake(): void }[] = [];

  get free(): boolean {
    return !this.#held;
  }

  async hold<Result>(task: () => Promise<Result>, rank: Rank = RANK.queued): Promise<Result> {
    if (this.#held) {
      const place = this.#waiting.findLastIndex((waiter) => waiter.rank <= rank) + 1;
      await new Promise<void>((wake) => this.#waiting.splice(place, 0, { rank, wake }));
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
