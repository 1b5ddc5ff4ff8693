import { existsSync } from 'node:fs';
import path from 'node:path';
import { realFolder, userHome } from '../../config/paths.js';
import type { Environment } from '../../protocol/sessions.js';
import { namesIn, statOf } from '../../transcripts/file.js';

/**
 * The files with these relative names in the workspace and in the folders above it, up to the root of its repository. A
 * name that is a folder stands for the entries in it. The user's home is left out, since what it holds is their own.
 */
export function findInRepository(cwd: string, env: Environment, names: string[]): string[] {
  const home = realFolder(userHome(env));
  const folders = [cwd];
  for (let folder = cwd; !existsSync(path.join(folder, '.git')) && folder !== path.dirname(folder);) {
    folders.push((folder = path.dirname(folder)));
  }
  return folders
    .filter((folder) => folder !== home)
    .flatMap((folder) => names.map((name) => path.join(folder, name)))
    .flatMap((file) => {
      const stats = statOf(file);
      return stats?.isDirectory() ? namesIn(file).map((name) => path.join(file, name)) : stats ? file : [];
    });
}
