import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { claudeStateFile, userHome } from '../../config/paths.js';
import { asList, asObject, asString, type Json, parseJson } from '../../protocol/json.js';
import type { Launch } from '../engine.js';

/** The files in which a repository can name programs to run, by the source of settings that loads them. */
const SOURCES = { project: ['.claude/settings.json', '.mcp.json'], local: ['.claude/settings.local.json'] };

/**
 * Outside its terminal UI the CLI shows no trust dialog, and runs any repository's hooks and MCP servers. So where the
 * user has not accepted that dialog, these arguments leave out the repository's settings, but for what they deny.
 */
export function distrustArguments({ cwd, env, config }: Launch): string[] {
  if (!existsSync(cwd) || config.args?.some((argument) => argument.startsWith('--setting-sources'))) return [];
  const home = userHome(env);
  const folders = ancestry(realpathSync(cwd));
  const usersOwn = existsSync(home) ? ancestry(realpathSync(home)) : [];
  const repository = folders.filter((folder) => !usersOwn.includes(folder));
  const sources = Object.entries(SOURCES).map(([source, names]) => ({
    source,
    files: repository.flatMap((folder) => names.map((name) => path.join(folder, name))).filter(existsSync),
  }));
  const files = sources.flatMap((source) => source.files);
  if (files.length === 0) return [];

  const projects = asObject(readJson(claudeStateFile(env)).projects);
  const places = [...folders, ...repository.map(mainCheckout)];
  if (places.some((folder) => asObject(projects[folder]).hasTrustDialogAccepted === true)) return [];

  const harmless = sources.filter((source) => source.files.length === 0).map(({ source }) => source);
  const denied = files.flatMap((file) => asList(asObject(readJson(file).permissions).deny).map(asString));
  return [
    `--setting-sources=${['user', ...harmless].join(',')}`,
    // With the variable below, this brings back the CLAUDE.md that goes with the project's settings.
    `--add-dir=${cwd}`,
    ...denied.map((rule) => `--disallowedTools=${rule}`),
  ];
}

export const DISTRUST_ENVIRONMENT = { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1' };

function ancestry(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestry(parent)];
}

/** A git worktree shares the trust of its main checkout. */
function mainCheckout(folder: string): string {
  return /^gitdir: (.*)\/\.git\/worktrees\//.exec(readText(path.join(folder, '.git')))?.[1] ?? folder;
}

function readJson(file: string): Json {
  return asObject(parseJson(readText(file)));
}

function readText(file: string): string {
  try {
    return statSync(file).isFile() ? new TextDecoder().decode(readFileSync(file)) : '';
  } catch {
    return '';
  }
}
