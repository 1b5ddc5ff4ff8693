import { DESCRIPTORS } from '../vendors/descriptors.js';
import { openLink } from './link.js';
import { composeNote } from './note.js';

/** What an agent gives a hook on its stdin. */
export interface HookInput {
  hook_event_name?: string;
  source?: string;
  session_id?: string;
  transcript_path?: string | null;
}

/** The agent waits for the hook, so each of the hook's steps gets at most this long. */
export const HOOK_STEP_MS = 2000;

/** The hook's answer, or undefined if no note is due. `own` says that oct itself started the vendor. */
export async function answerHook(input: HookInput, { own }: { own: boolean }): Promise<object | undefined> {
  if (!(await isDue(input))) return undefined;
  // If the daemon does not answer, the note goes without pins. Only oct's own sessions have pins, so they wait longer.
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

async function isDue({ source, transcript_path: transcript }: HookInput): Promise<boolean> {
  const reads = Object.values(DESCRIPTORS).map(
    async (vendor) => transcript && vendor.lastCompactionOrNote?.(transcript),
  );
  const last = (await within(HOOK_STEP_MS, Promise.all(reads)))?.find(Boolean);
  return source === 'compact' ? last !== 'note' : source === 'resume' && last === 'compaction';
}

async function fetchNote(conversation: string | undefined): Promise<string> {
  const { channel, session } = await openLink(conversation, { start: false });
  return (await channel.request('agent.note', { session })).note;
}
