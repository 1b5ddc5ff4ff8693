import type { OctPaths } from './paths.js';

/** The file with the process id of the latest daemon, which lets oct end a daemon that does not answer. */
export function pidFile({ home }: OctPaths): string {
  return `${home}/oct.pid`;
}
