import { setFlagsFromString } from 'node:v8';

const QUIET_MS = 2000;
const GROWTH_BYTES = 2 * 1024 * 1024;

let settledBytes = 0;
const quiet = setTimeout(collect, QUIET_MS).unref();

/** Call this on any work. Once it has stopped, garbage is collected: V8 would leave it for half a minute or more. */
export function postponeSettling(): void {
  quiet.refresh();
}

/** Call this on letting go of something large, which the process's size does not show. */
export function settleAfresh(): void {
  settledBytes = 0;
  quiet.refresh();
}

function collect(): void {
  settledBytes = Math.min(settledBytes, process.memoryUsage.rss());
  if (process.memoryUsage.rss() < settledBytes + GROWTH_BYTES) return;
  // Not a flag of the process: a Node that no longer knows it would refuse to start.
  setFlagsFromString('--compact-on-every-full-gc');
  // The second pass frees the buffers and pages that the first found dead.
  globalThis.gc?.();
  globalThis.gc?.();
  setFlagsFromString('--no-compact-on-every-full-gc');
  settledBytes = process.memoryUsage.rss();
}
