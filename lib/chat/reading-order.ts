import type { ChatEntry } from '../protocol/events.js';

/**
 * A queued message is saved while the previous turn is still running. This moves it below that turn's answer, which
 * would otherwise seem to answer it. The cost can be quadratic, so pass only the entries that are on screen.
 */
export function inReadingOrder(entries: readonly ChatEntry[], runningTurn: string | undefined): ChatEntry[] {
  return entries
    .map((entry, index) => ({ entry, position: isTyped(entry) ? positionOf(entries, index, runningTurn) : index }))
    .sort((a, b) => a.position - b.position)
    .map(({ entry }) => entry);
}

function positionOf(entries: readonly ChatEntry[], index: number, runningTurn: string | undefined): number {
  const own = turnOf(entries[index]!);
  if (own === undefined) return index;
  let position = index;
  for (let ahead = index + 1; ahead < entries.length; ahead++) {
    const entry = entries[ahead]!;
    const turn = turnOf(entry);
    if (turn === own) return position;
    const ran = !isTyped(entry) && !(entry.type === 'turn' && entry.cancelled);
    if (turn !== undefined && ran) position = ahead + 0.5;
  }
  // A message that steered a running turn has no reply of its own, so it stays where it was typed.
  return own === runningTurn ? position : index;
}

function isTyped(entry: ChatEntry): boolean {
  return entry.type === 'message' && entry.role === 'user';
}

function turnOf(entry: ChatEntry): string | undefined {
  if (entry.type === 'compaction') return undefined;
  return entry.type === 'turn' ? entry.id : entry.turn;
}
