import { answerHook, HOOK_STEP_MS, within, type HookInput } from '../agent/hook.js';
import { MARK_VARIABLE } from '../config/engine-mark.js';
import { LIMITS } from '../protocol/limits.js';
import { defineCommand } from './shell/command.js';
import { readStdinText } from './shell/input.js';
import { printRecord } from './shell/output.js';

export const command = defineCommand({
  name: 'oct-hook',
  summary: 'Tell an agent, after a compaction, that it can search what was dropped',
  options: {
    own: { type: 'boolean', describe: 'Answer for a session that oct runs, by its $OCT_KEY' },
  },
  async run({ own = false }) {
    // A vendor that oct started has been given a hook of its own.
    if (!own && process.env[MARK_VARIABLE]) return;
    const input = await within(HOOK_STEP_MS, readInput());
    const answer = input && (await answerHook(input, { own }).catch(() => undefined));
    if (answer) printRecord(answer);
  },
});

async function readInput(): Promise<HookInput | null> {
  return JSON.parse(await readStdinText(LIMITS.frameBytes, "A hook's input")) as HookInput | null;
}
