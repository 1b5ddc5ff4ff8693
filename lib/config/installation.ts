import { dirname, join, resolve } from 'node:path';
import type { Build } from '../protocol/methods.js';
import { nodePath } from './node-path.js';

declare const OCT_BUILD: Build;

/** In a bundle `import.meta.dirname` is the launcher's folder, which lies as deep as this one. */
export const packageRoot = resolve(import.meta.dirname, '../..');

/** Run as a script or a worker, it starts the compiled program that its first argument names. */
export const launcherPath = join(packageRoot, 'lib/launch/launch.cjs');

/** An executable of this installation, in a form that needs no PATH and outlasts an upgrade of Node. */
export function ownProgram(name: string, ...args: string[]): { command: string; args: string[] } {
  return { command: nodePath(), args: [join(packageRoot, 'bin', name), ...args] };
}

/** Known only to compiled code. */
export function thisBuild(): Build {
  return OCT_BUILD;
}

/** The folder of the compiled programs and the page. Known only to compiled code. */
export function compiledDirectory(): string {
  return dirname(import.meta.filename);
}
