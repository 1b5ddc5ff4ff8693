import path from 'node:path';
import { realFolder, userHome } from '../../config/paths.js';
import type { Environment } from '../../protocol/sessions.js';
import { namesIn, statOf } from '../../transcripts/file.js';
import { withParents } from '../cli/trust.js';

/**
 * The files with these relative names in the workspace and in every folder above it, since agents look that far. A
 * name that is a folder stands for the entries in it. The user's home is left out, since what it holds is their own.
 */
export function findInRepository(cwd: string, env: Environment, names: string[]): string[] {
  const home = realFolder(userHome(env));
  return withParents(cwd)
    .filter((folder) => folder !== home)
    .flatMap((folder) => names.map((name) => path.join(folder, name)))
    .flatMap((file) => {
      const stats = statOf(file);
      return stats?.isDirectory() ? namesIn(file).map((name) => path.join(file, name)) : stats ? file : [];
    });
}
