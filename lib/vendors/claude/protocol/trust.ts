import { existsSync } from 'node:fs';
import path from 'node:path';
import { realFolder, userHome } from '../../../config/paths.js';
import { asList, asObject, asString } from '../../../protocol/json.js';
import { withParents } from '../../../engines/cli/offers.js';
import type { Inquiry } from '../../../engines/engine.js';
import { claudeStateFile } from '../state-file.js';
import { optionValue, readJson, readText } from './settings.js';

/** The files and folders in which a repository can name programs to run, by the source of settings that loads them. */
const SOURCES = {
  project: ['.claude/settings.json', '.mcp.json', '.claude/commands', '.claude/skills'],
  local: ['.claude/settings.local.json'],
};

export const DISTRUST_ENVIRONMENT = { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1' };

/**
 * Outside its terminal UI the CLI shows no trust dialog, and runs any repository's hooks and MCP servers. Unless the
 * user has accepted that dialog, these arguments turn off the repository's settings, except for its deny rules.
 */
export function distrustArguments({ cwd, env, config }: Inquiry): string[] {
  if (!existsSync(cwd) || optionValue(config.args ?? [], '--setting-sources') !== undefined) return [];
  const folders = withParents(realFolder(cwd));
  const deciding = decidingFolders(folders);
  const usersOwn = withParents(realFolder(userHome(env)));
  const repository = [...new Set([...folders, ...deciding])].filter((folder) => !usersOwn.includes(folder));
  const sources = Object.entries(SOURCES).map(([source, names]) => ({
    source,
    files: repository.flatMap((folder) => names.map((name) => path.join(folder, name))).filter(existsSync),
  }));
  const files = sources.flatMap((source) => source.files);
  if (files.length === 0) return [];

  const projects = asObject(readJson(claudeStateFile(env)).projects);
  if (deciding.flatMap(spellings).some((name) => asObject(projects[name]).hasTrustDialogAccepted === true)) return [];

  const harmless = sources.filter((source) => source.files.length === 0).map(({ source }) => source);
  const denied = files.flatMap((file) => asList(asObject(readJson(file).permissions).deny).map(asString));
  return [
    `--setting-sources=${['user', ...harmless].join(',')}`,
    // Leaving out the project's settings also drops its CLAUDE.md. This argument and DISTRUST_ENVIRONMENT restore it.
    `--add-dir=${cwd}`,
    ...denied.map((rule) => `--disallowedTools=${rule}`),
  ];
}

/**
 * The folders from which the first of `folders` can inherit trust: its parents up to the root of its repository, and
 * the main checkout if it is in a worktree.
 */
function decidingFolders(folders: string[]): string[] {
  const root = folders.findIndex((folder) => existsSync(path.join(folder, '.git')));
  return root < 0 ? folders : [...folders.slice(0, root + 1), ...mainCheckout(folders[root]!)];
}

/** Anyone can write a `.git` file that names a trusted repository, so that repository must name the worktree too. */
function mainCheckout(worktree: string): string[] {
  const pointer = /^gitdir: (.+)/.exec(readText(path.join(worktree, '.git')))?.[1];
  if (!pointer) return [];
  const entry = realFolder(path.resolve(worktree, pointer.trim()));
  const named = (file: string): string => realFolder(path.resolve(entry, readText(path.join(entry, file)).trim()));
  const common = named('commondir');
  if (path.dirname(entry) !== path.join(common, 'worktrees') || named('gitdir') !== path.join(worktree, '.git'))
    return [];
  return [path.basename(common) === '.git' ? path.dirname(common) : common];
}

/**
 * On macOS Claude Code records names in NFC. That spelling counts unless it names a different folder, as it can on
 * Linux.
 */
function spellings(folder: string): string[] {
  const composed = folder.normalize('NFC');
  return realFolder(composed) === folder ? [folder, composed] : [folder];
}
