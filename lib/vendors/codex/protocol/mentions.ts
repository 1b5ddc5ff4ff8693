import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { userHome, vendorHome } from '../../../config/paths.js';
import { withParents } from '../../../engines/cli/trust.js';
import type { Input, Launch } from '../../../engines/engine.js';
import { skillFolders } from './trust.js';

const MENTION = /\$([\w:-]+)/g;
const WORD_JOINER = '\u2060';

/**
 * Codex loads a skill that a message names as `$NAME`. An invisible character keeps such a name from being recognised.
 * Every other `$word`, such as a shell variable, stays as it is.
 */
export function withoutSkillMentions(input: Input, { cwd, env }: Launch): Input {
  if (input.text.search(MENTION) < 0) return input;
  const folders = [
    path.join(vendorHome('codex', env), 'skills'),
    ...skillFolders([userHome(env), ...withParents(cwd)]),
  ];
  const names = new Set(folders.flatMap(skillNames));
  return {
    ...input,
    text: input.text.replace(MENTION, (mention, name: string) =>
      names.has(name) ? `$${WORD_JOINER}${name}` : mention,
    ),
  };
}

function skillNames(folder: string): string[] {
  try {
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
      (file) => path.basename(file) === 'SKILL.md',
    );
    return files.map(
      (file) =>
        /^name: *["']?([\w:-]+)/m.exec(readFileSync(path.join(folder, file), 'utf8'))?.[1] ??
        path.basename(path.dirname(file)),
    );
  } catch {
    return [];
  }
}
