import { answerHook, HOOK_STEP_MS, within, type HookInput } from '../agent/hook.js';
import { LIMITS } from '../protocol/limits.js';
import { defineCommand } from './shell/command.js';
import { readStdinText } from './shell/input.js';
import { printRecord } from './shell/output.js';

export const command = defineCommand({
  name: 'oct-hook',
  summary: 'Tell an agent, after a compaction, that it can search what was dropped',
  options: {
    own: { type: 'boolean', describe: 'Answer for a session that oct runs, by its $OCT_KEY' },
    keep: { type: 'boolean', describe: "Copy the agent's conversation into the archive, and print no note" },
  },
  async run({ own = false, keep }) {
    const input = await within(HOOK_STEP_MS, readInput());
    if (keep) return input ? keepConversations(input).catch(() => {}) : undefined;
    const answer = input && (await answerHook(input, { own }).catch(() => undefined));
    if (answer) printRecord(answer);
  },
});

async function keepConversations(input: HookInput): Promise<void> {
  const { hook_event_name: event, session_id: id = input.sessionId } = input;
  const { jobOfHook, runArchiveJob } = await import('../maintenance/archive/automatic.js');
  await runArchiveJob(jobOfHook(id, event === 'SessionStart', process.env), process.env);
}

async function readInput(): Promise<HookInput | null> {
  return JSON.parse(await readStdinText(LIMITS.frameBytes, "A hook's input")) as HookInput | null;
}
