import path from 'node:path';
import { openLink } from './link.js';
import { composeNote } from './note.js';

/** What both vendors give a SessionStart hook. */
export interface HookInput {
  hook_event_name?: string;
  source?: string;
  session_id?: string;
  transcript_path?: string | null;
}

/** How long each step may hold up the vendor. */
export const HOOK_STEP_MS = 2000;

/** The hook's answer, or undefined if no note is due. `own` says that oct itself started the vendor. */
export async function answerHook(input: HookInput, { own }: { own: boolean }): Promise<object | undefined> {
  if (!(await isDue(input))) return undefined;
  // A stalled daemon costs the pins, never the note. One of oct's own sessions would miss them, and waits longer.
  const saved = await within(own ? 3 * HOOK_STEP_MS : HOOK_STEP_MS, fetchNote(input.session_id));
  return { hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext: saved ?? composeNote([]) } };
}

/** Undefined if `work` fails or takes longer than `ms`. */
export function within<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve) => {
    setTimeout(() => resolve(undefined), ms);
    work.then(resolve, () => resolve(undefined));
  });
}

/**
 * Codex runs the hook at the next turn, once for each compaction since the last, and not at all if it quit in between.
 * Its rollout says whether a note is owed.
 */
async function isDue({ source, transcript_path: transcript }: HookInput): Promise<boolean> {
  if (!transcript || !path.basename(transcript).startsWith('rollout-')) return source === 'compact';
  const { latestInRollout } = await import('../vendors/codex/note.js');
  const latest = await within(HOOK_STEP_MS, latestInRollout(transcript));
  return source === 'compact' ? latest !== 'note' : source === 'resume' && latest === 'compaction';
}

async function fetchNote(conversation: string | undefined): Promise<string> {
  const { channel, session } = await openLink(conversation, { start: false });
  return (await channel.request('agent.note', { session })).note;
}
