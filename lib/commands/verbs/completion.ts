import { readFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../../config/installation.js';
import { OctError } from '../../protocol/errors.js';
import { oneLine } from '../../protocol/plain-text.js';
import { complete, type Completions } from '../completion/complete.js';
import { EXECUTABLE_NAMES } from '../executables.js';
import { defineCommand, type Command } from '../shell/command.js';
import { print } from '../shell/output.js';

/** The scripts run `oct completion --line` at each Tab, so they need no update when oct is upgraded. */
export function completionVerb(ownVerbs: () => Command[]): Command {
  return defineCommand({
    name: 'completion',
    summary: "Print a shell's script for completing oct's commands",
    words: 'bash|zsh',
    options: { line: { type: 'boolean', describe: 'Used by the scripts: complete the last of the words after --' } },
    async run({ line }, words) {
      print(line ? formatCompletions(await complete(words, ownVerbs())) : scriptFor(words.join(' ')));
    },
  });
}

function scriptFor(shell: string): string {
  if (shell !== 'bash' && shell !== 'zsh') {
    throw new OctError('invalid', 'Name the shell: "oct completion bash" or "oct completion zsh".');
  }
  const script = readFileSync(path.join(packageRoot, `lib/commands/completion/oct.${shell}`), 'utf8');
  return script.replaceAll('COMMANDS', ['oct', ...EXECUTABLE_NAMES].join(' ')).trimEnd();
}

/** The first line is `files`, `folders` or `words`. Each later line is a word, a tab and the word's summary. */
function formatCompletions(completions: Completions): string {
  if (typeof completions === 'string') return completions;
  return ['words', ...completions.map(({ name, summary = '' }) => `${name}\t${oneLine(summary, 100)}`)].join('\n');
}
