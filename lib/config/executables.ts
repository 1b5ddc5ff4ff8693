import path from 'node:path';
import which from 'which';

/** Looks a name up in `searchPath`, or resolves a path from `base`. Links are kept, since an update moves their target. */
export function findExecutable(command: string, searchPath: string, base: string): string | undefined {
  // A relative or empty entry would mean the current directory.
  const folders = searchPath.split(':').filter((folder) => path.isAbsolute(folder));
  const name = command.includes('/') ? path.resolve(base, command) : command;
  return which.sync(name, { path: folders.join(':') || '/dev/null', nothrow: true }) ?? undefined;
}

export function isExecutable(file: string): boolean {
  return which.sync(file, { nothrow: true }) !== null;
}
