import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** A zombie does no work, and in a container nothing may ever reap it. */
export function isRunning(pid: number) {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
}

/** Waits until a script has written `expected` process ids to `file`. */
export async function pidsIn(file: string, expected: number) {
  for (;;) {
    const pids = existsSync(file) ? (readFileSync(file, 'utf8').match(/\d+(?=\s)/g) ?? []) : [];
    if (pids.length >= expected) return pids.map(Number);
    await sleep(20);
  }
}

/** Those of `pids` that have not ended within a generous time. */
export async function survivors(pids: number[]) {
  const deadline = Date.now() + 30_000;
  while (pids.some(isRunning) && Date.now() < deadline) await sleep(50);
  return pids.filter(isRunning);
}
