import type { OctPaths } from './paths.js';

/** Holds the id of the daemon that last took the lock, so that one which does not answer can still be ended. */
export function pidFile({ home }: OctPaths): string {
  return `${home}/oct.pid`;
}
