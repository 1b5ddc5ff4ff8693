import { answerHook, HOOK_STEP_MS, within, type HookInput } from '../agent/hook.js';
import { MARK_VARIABLE } from '../config/engine-mark.js';
import { vendorHomes } from '../config/paths.js';
import { LIMITS } from '../protocol/limits.js';
import { defineCommand } from './shell/command.js';
import { readStdinText } from './shell/input.js';
import { printRecord } from './shell/output.js';

export const command = defineCommand({
  name: 'oct-hook',
  summary: 'Tell an agent, after a compaction, that it can search what was dropped',
  options: {
    own: { type: 'boolean', describe: 'Answer for a session that oct runs, by its $OCT_KEY' },
    keep: { type: 'boolean', describe: "Give no note; copy Claude Code's conversation into the archive" },
  },
  async run({ own = false, keep }) {
    // A vendor that oct started has been given a hook of its own.
    if (!own && process.env[MARK_VARIABLE]) return;
    const input = await within(HOOK_STEP_MS, readInput());
    if (keep) return input ? keepConversations(input).catch(() => {}) : undefined;
    const answer = input && (await answerHook(input, { own }).catch(() => undefined));
    if (answer) printRecord(answer);
  },
});

/** A start also copies what other conversations have left uncopied, such as one whose terminal was killed. */
async function keepConversations({ hook_event_name: event, session_id: id }: HookInput): Promise<void> {
  const { runArchiveJob } = await import('../maintenance/archive/automatic.js');
  const { claude: home } = vendorHomes();
  const used = id ? [{ id, vendor: 'claude' as const, home }] : [];
  await runArchiveJob({ used, homes: event === 'SessionStart' ? [{ vendor: 'claude', path: home }] : [] }, process.env);
}

async function readInput(): Promise<HookInput | null> {
  return JSON.parse(await readStdinText(LIMITS.frameBytes, "A hook's input")) as HookInput | null;
}
