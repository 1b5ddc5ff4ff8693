import type { ConfigFile } from '../../maintenance/setup/config-file.js';
import { EXIT, OctError } from '../../protocol/errors.js';
import { stripControls } from '../../protocol/plain-text.js';
import { VENDORS } from '../../protocol/sessions.js';
import { defineCommand } from '../shell/command.js';
import { OUTPUT_OPTIONS } from '../shell/options.js';
import { painter, print, printRecord, tell, type Paint } from '../shell/output.js';
import { promptLine } from '../shell/prompt.js';

export const setup = defineCommand({
  name: 'setup',
  summary: 'Give the recall tool and the note to Claude Code and Codex in a plain terminal',
  options: {
    'dry-run': { type: 'boolean', describe: 'Only show what would change' },
    undo: { type: 'boolean', describe: 'Take out what setup added' },
    yes: { type: 'boolean', alias: 'y', describe: 'Do not ask first, even on a terminal' },
    vendor: { type: 'list', choices: VENDORS, describe: 'Only this one; otherwise each that is installed' },
    ...OUTPUT_OPTIONS,
  },
  async run({ 'dry-run': dryRun, undo, yes, vendor, json, color }) {
    const { archiveCronLine, planSetup, presentVendors, saveAll } = await import('../../maintenance/setup/plan.js');
    const vendors = vendor ?? (undo ? VENDORS : presentVendors(process.env));
    if (vendors.length === 0) {
      throw new OctError('invalid', 'Neither Claude Code nor Codex was found; install one, or name it with --vendor.');
    }
    const plan = (): ConfigFile[] => planSetup(vendors, process.env, { undo });
    const files = plan();
    for (const file of files) {
      if (json) for (const change of file.changes) printRecord({ file: file.path, ...change });
      else show(file, painter(color));
    }

    if (files.length === 0) tell(undo ? 'There is nothing to undo.' : 'Already set up.');
    else if (dryRun) tell('Nothing was changed.');
    else if (yes || (await confirm())) {
      // A vendor may have written to its files while the question was open.
      saveAll(plan(), process.env, { undo });
      tell(undo ? 'Undone.' : 'Set up, for conversations started from now on. "oct setup --undo" takes it back.');
    } else {
      tell('Nothing was changed.');
      return EXIT.refused;
    }
    if (undo) return;
    tell('\nClaude Code deletes transcripts after 30 days. To keep them, add this line with "crontab -e":');
    tell(archiveCronLine(process.env));
  },
});

function show({ path, changes }: ConfigFile, paint: Paint): void {
  print(paint('bold', stripControls(path)));
  for (const { action, key, value } of changes) {
    const line = stripControls(`${key}: ${JSON.stringify(value)}`);
    print(action === 'add' ? paint('green', `  + ${line}`) : paint('red', `  - ${line}`));
  }
}

/** Without a terminal there is nobody to ask, and running the command was the answer. */
async function confirm(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return true;
  const answer = await promptLine('Make these changes? [Y/n] ');
  return answer !== undefined && /^(?:y|yes|)$/i.test(answer.trim());
}
