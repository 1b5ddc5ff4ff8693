import { existsSync, readFileSync } from 'node:fs';
import { isAlive, until } from '../support/wait.js';

/** Waits until a script has written `expected` process ids to `file`. */
export function pidsIn(file: string, expected: number) {
  return until(() => {
    const pids = existsSync(file) ? (readFileSync(file, 'utf8').match(/\d+(?=\s)/g) ?? []) : [];
    return pids.length >= expected ? pids.map(Number) : undefined;
  }, `process ids in ${file}`);
}

/** Those of `pids` that have not ended within a generous time. */
export async function survivors(pids: number[]) {
  await until(() => !pids.some(isAlive), '', 30_000).catch(() => {});
  return pids.filter(isAlive);
}
