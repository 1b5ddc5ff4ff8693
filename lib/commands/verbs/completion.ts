import { readFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../../config/installation.js';
import { OctError } from '../../protocol/errors.js';
import { oneLine } from '../../protocol/plain-text.js';
import { complete, type Offer } from '../completion/complete.js';
import { EXECUTABLE_NAMES } from '../executables.js';
import { defineCommand, type Command } from '../shell/command.js';
import { print } from '../shell/output.js';

/** The scripts know no verb or option. They ask at every Tab, so they stay right after an upgrade. */
export function completionVerb(ownVerbs: () => Command[]): Command {
  return defineCommand({
    name: 'completion',
    summary: "Print a shell's script for completing oct's commands",
    words: 'bash|zsh',
    options: { line: { type: 'boolean', describe: 'For those scripts: complete the last of the words after --' } },
    async run({ line }, words) {
      print(line ? formatOffer(await complete(words, ownVerbs())) : scriptFor(words.join(' ')));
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

/** A line that says `files`, `folders` or `words`, and then each word with its summary after a tab. */
function formatOffer(offer: Offer): string {
  if (typeof offer === 'string') return offer;
  return ['words', ...offer.map(({ name, summary = '' }) => `${name}\t${oneLine(summary, 100)}`)].join('\n');
}
