import { diffArrays } from 'diff';

/** A diff takes quadratic time, and blocks the daemon meanwhile. */
const MOST_CHANGED_LINES = 2000;

/**
 * Undoes the edit from `before` to `after` in `later`, which someone else has edited since. Their lines stay, even next
 * to the edit's. Returns undefined if the texts differ too much to compare.
 */
export function undoEdit(before: string, after: string, later: string): string | undefined {
  const lines = linesOf(after);
  const undoing = compare(lines, linesOf(before));
  const since = compare(lines, linesOf(later));
  if (!undoing || !since) return undefined;
  const result: string[] = [];
  for (let at = 0; at <= lines.length; at++) {
    // Where both replaced the same line, the later text wins.
    const isReplacedTwice = since.removed.has(at - 1) && undoing.removed.has(at - 1);
    result.push(isReplacedTwice ? '' : (undoing.inserted.get(at) ?? ''), since.inserted.get(at) ?? '');
    if (!undoing.removed.has(at) && !since.removed.has(at)) result.push(lines[at] ?? '');
  }
  return result.join('');
}

/** The indexes of the lines that `to` lacks, and the text that it adds before each index. */
function compare(from: string[], to: string[]): { removed: Set<number>; inserted: Map<number, string> } | undefined {
  const parts = diffArrays(from, to, { maxEditLength: MOST_CHANGED_LINES });
  if (!parts) return undefined;
  const removed = new Set<number>();
  const inserted = new Map<number, string>();
  let at = 0;
  for (const part of parts) {
    if (part.added) inserted.set(at, part.value.join(''));
    else if (part.removed) for (let left = part.count; left > 0; left--) removed.add(at++);
    else at += part.count;
  }
  return { removed, inserted };
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}
