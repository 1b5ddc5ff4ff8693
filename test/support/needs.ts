import { spawnSync } from 'node:child_process';
import { findExecutable } from '../../lib/config/executables.js';

export const findProgram = (name: string) => findExecutable(name, process.env.PATH ?? '', '/');

/** tap options for a test that needs these programs. Outside CI it is skipped without them, and says so. */
export function needs(...programs: string[]) {
  const missing = programs.filter((name) => !findProgram(name)).join(', ');
  if (missing && process.env.CI) throw new Error(`CI must have ${missing}`);
  return { skip: missing ? `needs ${missing}, which is not on PATH` : false };
}

/** tap options for a test that mounts a small disk of its own. */
export function needsNamespaces() {
  const usable = spawnSync('unshare', ['-rm', 'true']).status === 0;
  if (!usable && process.env.CI) throw new Error('CI must allow "unshare -rm"');
  return { skip: usable ? false : 'needs "unshare -rm", which does not work here' };
}
