// A git worktree and branch for one session, so that sessions in one repository do not overwrite each other's files.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { realFolder } from '../config/paths.js';
import { messageOf, OctError } from '../protocol/errors.js';
import type { Environment, Worktree } from '../protocol/sessions.js';
import type { SessionRecord } from '../store/session-record.js';

/**
 * Checks out the workspace's last commit on a new branch. The worktree lies in an ignored folder of the main checkout, so
 * a search of the repository's folder covers its conversations.
 */
export async function createWorktree(
  { id, name, cwd }: SessionRecord,
  env: Environment,
): Promise<{ cwd: string; worktree: Worktree }> {
  const found = await git(cwd, env, 'rev-parse', '--show-prefix', '--verify', 'HEAD').catch(() => undefined);
  if (found === undefined)
    throw new OctError('invalid', `A worktree needs a git repository with a commit, and ${cwd} is in none.`);
  const [subfolder = '', commit = ''] = found.split('\n');
  const folder = path.join(await mainCheckout(cwd, env), '.oct');
  if (realFolder(folder) !== folder)
    throw new OctError('invalid', `${folder} is a link, so oct will not put a worktree there; remove it.`);
  const label = [
    name
      ?.replace(/[^\p{L}\p{N}]+/gu, '-')
      .replace(/^-|-$/g, '')
      .slice(0, 40),
    id.slice(0, 6),
  ]
    .filter(Boolean)
    .join('-');
  const worktree = { path: path.join(folder, 'worktrees', label), branch: `oct/${label}` };

  mkdirSync(path.dirname(worktree.path), { recursive: true });
  if (!existsSync(`${folder}/.gitignore`)) writeFileSync(`${folder}/.gitignore`, '*\n', { flag: 'wx' });
  await git(cwd, env, 'worktree', 'add', '--quiet', '-b', worktree.branch, worktree.path, commit);
  const workspace = path.resolve(worktree.path, subfolder);
  mkdirSync(workspace, { recursive: true });
  return { cwd: workspace, worktree };
}

/** Removes a worktree and its branch if no work would be lost. Otherwise returns why it stays. */
export async function removeWorktree(
  { path: folder, branch }: Worktree,
  env: Environment,
): Promise<string | undefined> {
  try {
    const status = await git(folder, env, 'status', '--porcelain', '--ignored', '--untracked-files=normal');
    if (/^(?!!!)./m.test(status)) return 'it has changes that are not committed';
    if (status !== '') return 'it holds files that git ignores';
    for (const tip of ['HEAD', `refs/heads/${branch}`]) {
      const branches = await git(folder, env, 'for-each-ref', '--format=%(refname)', '--contains', tip, 'refs/heads');
      const isMerged = branches.split('\n').some((name) => name !== '' && !name.startsWith('refs/heads/oct/'));
      if (!isMerged) return 'it has commits that are not merged';
    }
    const main = await mainCheckout(folder, env);
    await git(main, env, 'worktree', 'remove', folder);
    await git(main, env, 'branch', '--delete', '--force', branch);
    return undefined;
  } catch (error) {
    return existsSync(folder) ? messageOf(error) : 'its folder is gone, and only the branch is left';
  }
}

async function mainCheckout(cwd: string, env: Environment): Promise<string> {
  const [top = '', common = ''] = (
    await git(cwd, env, 'rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir')
  ).split('\n');
  return path.basename(common) === '.git' ? path.dirname(common) : top;
}

/** Hooks are off, because a repository's tracked files may supply them. */
async function git(cwd: string, env: Environment, ...args: string[]): Promise<string> {
  const { execa } = await import('execa');
  // A sender that runs inside a git hook has variables such as GIT_DIR, which name another repository.
  const own = Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE)$/.test(name)),
  );
  const options = { cwd, env: own, extendEnv: false, reject: false, stdin: 'ignore' } as const;
  const result = await execa('git', ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false', ...args], options);
  if (!result.failed) return result.stdout;
  throw new OctError('failed', `git ${args[0]} failed: ${result.stderr || result.shortMessage}`);
}
