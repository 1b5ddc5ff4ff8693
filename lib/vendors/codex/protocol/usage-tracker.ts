import { UNREPORTED_USAGE, type TokenUsage } from '../../../protocol/events.js';
import { asCount, asObject, type Json } from '../../../protocol/json.js';

const COUNTS = ['inputTokens', 'cachedInputTokens', 'outputTokens'] as const;

/** Reads `thread/tokenUsage/updated`. Codex sends old values again, so only the growth of a total is usage. */
export class UsageTracker {
  /** The size of the root thread's context. */
  context: { tokens: number; window: number } | undefined;

  readonly #totals = new Map<unknown, Json>();
  #spent = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 };

  /** `live` is false for an old notification that Codex repeats on a resume. */
  update({ threadId, tokenUsage }: Json, { root, live }: { root: boolean; live: boolean }): void {
    const usage = asObject(tokenUsage);
    const [total, last] = [asObject(usage.total), asObject(usage.last)];
    const before = this.#totals.get(threadId);
    this.#totals.set(threadId, total);
    for (const name of live ? COUNTS : []) {
      const growth = before ? (asCount(total[name]) ?? 0) - (asCount(before[name]) ?? 0) : (asCount(last[name]) ?? 0);
      this.#spent[name] += Math.max(0, growth);
    }

    const window = asCount(usage.modelContextWindow);
    const overflowed = total.totalTokens === window && total.inputTokens === 0 && last.inputTokens === 0;
    const tokens = overflowed && before?.totalTokens !== window ? window : asCount(last.totalTokens);
    if (root && window && tokens) this.context = { tokens, window };
  }

  /** What was spent since the last call, helpers included. */
  take(): TokenUsage {
    const spent = this.#spent;
    this.#spent = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 };
    return spent.inputTokens + spent.outputTokens > 0 ? { available: true, ...spent, costUsd: null } : UNREPORTED_USAGE;
  }
}
