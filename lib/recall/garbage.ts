import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const LONG_LINE_BYTES = 8 * 1024 * 1024;

/**
 * Call this before parsing so many bytes of a transcript. A very long line leaves several copies of itself as garbage,
 * and V8 would let hundreds of megabytes of those pile up in each thread.
 */
export function makeRoomToParse(bytes: number): void {
  if (bytes >= LONG_LINE_BYTES) collectGarbage();
}

export function collectGarbage(): void {
  // A thread has no `gc` of its own. The flag is put back, since the code cache is only valid without it.
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('globalThis.gc') as (() => void) | undefined;
  setFlagsFromString('--no-expose-gc');
  collect?.();
}
