import path from 'node:path';
import { realFolder } from '../config/paths.js';

/**
 * The paths that a recorded workspace may stand for, when looking for the real path `folder`. Links are resolved only
 * if the workspace contains that folder's name, because resolving every workspace could hang on a lost network disk.
 */
export function spellingsOf(recorded: string | undefined, folder: string): string[] {
  if (!recorded) return [];
  const mayBeLinked =
    !recorded.startsWith(folder) && `${recorded}/`.normalize().includes(`/${path.basename(folder)}/`.normalize());
  return mayBeLinked ? [recorded, realFolder(recorded)] : [recorded];
}

export function liesWithin(recorded: string | undefined, folder: string): boolean {
  const prefix = path.join(folder, '/').normalize();
  return spellingsOf(recorded, folder).some((cwd) => `${cwd}/`.normalize().startsWith(prefix));
}
