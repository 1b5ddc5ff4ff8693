import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `check` gives something truthy, and returns that. */
export async function until<Value>(check: () => Value | Promise<Value>, what = String(check), timeoutMs = 30_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(10)) {
    const value = await check();
    if (value) return value as NonNullable<Value>;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** A zombie counts as ended, because a container may have no process that reaps it. */
export function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    if (process.platform !== 'linux') return true;
    return (
      !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8')) || fs.readdirSync(`/proc/${pid}/task`).length > 1
    );
  } catch {
    return false;
  }
}
