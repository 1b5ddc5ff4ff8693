import path from 'node:path';
import { realFolder } from '../config/paths.js';

/**
 * The ways to read a recorded workspace when looking for `folder`, a real path. Links are followed only where the name
 * fits, since asking after every workspace could hang on a network disk that has gone.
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
