// Codex loads a repository's skills whether or not the user trusts it, so oct leaves them out.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { userHome } from '../../../config/paths.js';
import { decidingFolders, withParents } from '../../../engines/cli/trust.js';
import type { Inquiry } from '../../../engines/engine.js';
import { asList, asObject, asObjects, type Json } from '../../../protocol/json.js';
import type { Rpc } from './rpc.js';
import type { UserSettings } from './settings.js';

type Workspace = Pick<Inquiry, 'cwd' | 'env'>;

export function skillFolders(folders: string[]): string[] {
  return folders.flatMap((folder) => ['.agents/skills', '.codex/skills'].map((name) => path.join(folder, name)));
}

/** Takes the answer to `skills/list`, and separates the skills that may be used from an untrusted repository's. */
export function sortSkills(
  { data }: Json,
  workspace: Workspace,
  user: UserSettings,
): Record<'usable' | 'untrusted', Json[]> {
  const skills = asObjects(asObjects(data)[0]?.skills).filter(({ enabled }) => enabled);
  const untrusted = isTrusted(workspace, user) ? [] : skills.filter(({ scope }) => scope === 'repo');
  return { usable: skills.filter((skill) => !untrusted.includes(skill)), untrusted };
}

/** Gives the thread's config that turns an untrusted repository's skills off, or undefined if there are none. */
export function withoutUntrustedSkills(
  rpc: Rpc,
  workspace: Workspace,
  user: UserSettings,
  done: (config?: Json) => void,
): void {
  const repository = withParents(workspace.cwd).filter((folder) => folder !== userHome(workspace.env));
  if (!skillFolders(repository).some(existsSync)) return done();
  rpc.call('skills/list', { cwds: [workspace.cwd] }, (answer) => {
    const off = sortSkills(answer, workspace, user).untrusted.map((skill) => ({ path: skill.path, enabled: false }));
    done(off.length > 0 ? { 'skills.config': [...asList(asObject(user.effective.skills).config), ...off] } : undefined);
  });
}

/** The user's nearest decision counts. */
function isTrusted({ cwd }: Workspace, { effective }: UserSettings): boolean {
  const levels = decidingFolders(withParents(cwd)).map(
    (folder) => asObject(asObject(effective.projects)[folder]).trust_level,
  );
  return levels.find(Boolean) === 'trusted';
}
