import type { ChatEntry } from '../protocol/events.js';

/**
 * A queued message is saved while the previous turn or a compaction is still running. This moves it below that work,
 * whose answer would otherwise seem to answer it. It also moves a "Cancelled" line up to the message that it is about.
 */
export function inReadingOrder(entries: readonly ChatEntry[], runningTurn: string | undefined): ChatEntry[] {
  const positions = entries.map((_, index) => index);
  /** For each turn, the index of the last work of other turns before the turn's own first entry. */
  const workBefore = new Map<string, number>();
  const typedAt = new Map<string, number>();
  let lastWork = -1;
  entries.forEach((entry, index) => {
    const turn = turnOf(entry);
    if (isTyped(entry)) {
      if (turn !== undefined) typedAt.set(turn, index);
    } else if (entry.type === 'turn' && entry.cancelled) {
      positions[index] = (typedAt.get(entry.id) ?? index) + 0.25;
      typedAt.delete(entry.id);
    } else {
      if (turn !== undefined && typedAt.has(turn) && !workBefore.has(turn)) workBefore.set(turn, lastWork);
      if (turn !== undefined || ranBetweenTurns(entry)) lastWork = index;
    }
  });
  for (const [turn, index] of typedAt) {
    // A message that steered a running turn has no entries of its own. It waits only for a compaction.
    const waitedFor = workBefore.get(turn) ?? (turn === runningTurn ? lastWork : compactionAfter(entries, index));
    if (waitedFor > index) positions[index] = waitedFor + 0.5;
  }
  return [...entries.keys()].sort((a, b) => positions[a]! - positions[b]!).map((index) => entries[index]!);
}

/** The index of the compaction that follows this message with only other typed messages in between, or else -1. */
function compactionAfter(entries: readonly ChatEntry[], index: number): number {
  let next = index + 1;
  while (next < entries.length && isTyped(entries[next]!)) next++;
  return entries[next]?.type === 'compaction' ? next : -1;
}

/** The vendor's automatic compaction happens inside a turn, after the message that started the turn. */
function ranBetweenTurns(entry: ChatEntry): boolean {
  return entry.type === 'compaction' && (entry.trigger === 'manual' || entry.method === 'checkpoint');
}

function isTyped(entry: ChatEntry): boolean {
  return entry.type === 'message' && entry.role === 'user';
}

function turnOf(entry: ChatEntry): string | undefined {
  if (entry.type === 'compaction') return undefined;
  return entry.type === 'turn' ? entry.id : entry.turn;
}
