import type { Test } from 'tap';

/** Like `t.match` for a list, which by itself would accept extra items. */
export function matchList(t: Test, found: unknown[], patterns: unknown[], message?: string) {
  t.match({ length: found.length, found }, { length: patterns.length, found: patterns }, message);
}
