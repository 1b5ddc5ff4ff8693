import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';

/** A name is looked up in `searchPath`; a path is taken from `base`. Symlinks stay, as an update moves their target. */
export function findExecutable(command: string, searchPath: string, base: string): string | undefined {
  const folders = searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return (command.includes('/') ? [base] : folders).map((folder) => path.resolve(folder, command)).find(isExecutable);
}

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
