/** Steps through what was typed before, and back to the draft. */
export class PromptHistory {
  /** The draft first, then ever older prompts. */
  #prompts: string[] = [];
  #position = 0;

  /** `earlier` is asked when a walk begins, for prompts oldest first. Returns nothing at either end. */
  step(direction: 'older' | 'newer', current: string, earlier: () => readonly string[]): string | undefined {
    if (this.#position === 0) this.#prompts = [current, ...new Set(earlier().toReversed())];
    const next = this.#position + (direction === 'older' ? 1 : -1);
    if (this.#prompts[next] === undefined) return undefined;
    this.#prompts[this.#position] = current;
    this.#position = next;
    return this.#prompts[next];
  }

  /** Returns the draft that a walk had set aside. */
  reset(): string | undefined {
    const displaced = this.#position > 0 ? this.#prompts[0] : undefined;
    this.#position = 0;
    return displaced;
  }
}
