import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 2;

/** Await what this returns between steps of long work, and other requests get their turn. */
export function pacer(): () => Promise<void> | undefined {
  let due = performance.now() + SLICE_MS;
  const pause = async (): Promise<void> => {
    await setImmediate();
    due = performance.now() + SLICE_MS;
  };
  return () => (performance.now() < due ? undefined : pause());
}
