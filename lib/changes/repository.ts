import { existsSync } from 'node:fs';
import path from 'node:path';
import { realFolder, userHome } from '../config/paths.js';
import { runGit, splitAtNul, toText } from './git.js';

/** The settings that decide which files git sees and how it reads them. None of them can name a command. */
const FILE_SETTINGS =
  /^core\.(?:excludesfile|attributesfile|autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode)$/;

/** The user's repository, or one of its worktrees. */
export interface Repository {
  root: string;
  /** The folder that holds the index. */
  gitFolder: string;
  /** The folder that holds the objects. All worktrees share it. */
  commonFolder: string;
  objectFormat: string;
  /** The variables that give another git command this repository's `FILE_SETTINGS`. */
  settings: Record<string, string>;
}

/** A repository of dotfiles in the user's home does not count for the folders below it, which it does not track. */
export function findRoot(cwd: string): string | undefined {
  const home = realFolder(userHome());
  for (let folder = cwd; folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if (existsSync(path.join(folder, '.git'))) return folder === home && cwd !== home ? undefined : folder;
  }
  return undefined;
}

/** These are the only git commands that run in the user's repository. They read its config and nothing else. */
export async function openRepository(root: string): Promise<Repository> {
  const [facts, config] = await Promise.all([
    runGit(root, ['rev-parse', '--absolute-git-dir', '--git-common-dir', '--show-object-format']),
    runGit(root, ['config', '--list', '-z']),
  ]);
  const [gitFolder = '', commonFolder = '', objectFormat = ''] = toText(facts).split('\n');
  const entries = splitAtNul(toText(config))
    .map((entry) => entry.split('\n'))
    .filter(([key = '']) => FILE_SETTINGS.test(key));
  const settings: Record<string, string> = { GIT_CONFIG_COUNT: String(entries.length) };
  for (const [index, [key = '', value = 'true']] of entries.entries()) {
    settings[`GIT_CONFIG_KEY_${index}`] = key;
    settings[`GIT_CONFIG_VALUE_${index}`] = value;
  }
  return { root, gitFolder, commonFolder: path.resolve(root, commonFolder), objectFormat, settings };
}
