import { MARK_VARIABLE } from '../config/engine-mark.js';
import { NOTE_START, RECALL_TOOL } from '../protocol/agent-context.js';
import type { DueNote } from '../transcripts/watcher.js';
import { saveConversationOf } from './hook-conversations.js';
import { openConnection } from './connection.js';
import { composeNote } from './note.js';

/** What an agent gives a hook on its stdin. */
export interface HookInput {
  hook_event_name?: string;
  source?: string;
  session_id?: string;
  sessionId?: string;
  prompt?: string;
  transcript_path?: string | null;
}

/** The agent waits for the hook, so each of the hook's steps gets at most this long. */
export const HOOK_STEP_MS = 2000;

/** The hook's answer, or undefined if no note is due. `own` says that oct itself started the vendor. */
export async function answerHook(input: HookInput, { own }: { own: boolean }): Promise<object | undefined> {
  const agentPid = Number(process.env.OCT_AGENT_PID);
  if (agentPid && input.session_id) saveConversationOf(agentPid, input.session_id);
  const due = await findDueNote(input);
  if (!due) return undefined;
  if (!own && process.env[MARK_VARIABLE]) {
    // An agent that oct runs gets its note from the hook that oct added, so this one must stay silent.
    if ((await within(3 * HOOK_STEP_MS, isRunByOct(due.conversation))) ?? true) return undefined;
    // The key was only inherited, as in a tmux that an agent started, and its session's pins do not apply.
    delete process.env.OCT_KEY;
  }
  // If the daemon does not answer, the note goes without pins. Only oct's own sessions have pins, so they wait longer.
  const saved = await within(own ? 3 * HOOK_STEP_MS : HOOK_STEP_MS, fetchNote(due.conversation));
  return due.answer((saved ?? composeNote([])).replace(RECALL_TOOL, due.tool));
}

/** An agent that names no `source` has no hook for a compaction, so its transcript decides. */
async function findDueNote(input: HookInput): Promise<DueNote | undefined> {
  if (input.source === undefined) {
    if (input.prompt?.includes(NOTE_START)) return undefined;
    const { TRANSCRIPTS } = await import('../vendors/transcripts.js');
    return Object.values(TRANSCRIPTS)
      .map((vendor) => vendor.noteForHook?.({ ...input }))
      .find(Boolean);
  }
  const answer = (additionalContext: string): object => ({
    hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext },
  });
  return (await isDue(input)) ? { conversation: input.session_id, tool: RECALL_TOOL, answer } : undefined;
}

/** Undefined if `work` fails or takes longer than `ms`. */
export function within<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve) => {
    setTimeout(() => resolve(undefined), ms);
    work.then(resolve, () => resolve(undefined));
  });
}

async function isDue({ source, transcript_path: transcript }: HookInput): Promise<boolean> {
  if (!transcript) return source === 'compact';
  const { TRANSCRIPTS } = await import('../vendors/transcripts.js');
  const reads = Object.values(TRANSCRIPTS).map(async (vendor) => vendor.lastCompactionOrNote?.(transcript));
  const last = (await within(HOOK_STEP_MS, Promise.all(reads)))?.find(Boolean);
  return source === 'compact' ? last !== 'note' : source === 'resume' && last === 'compaction';
}

/** Whether this is the conversation of the session that `$OCT_KEY` belongs to. */
async function isRunByOct(conversation: string | undefined): Promise<boolean> {
  try {
    const { channel, session } = await openConnection(undefined, { start: false });
    return (await channel.request('session.get', { session })).conversation?.id === conversation;
  } catch {
    // No engine outlives the daemon or its key.
    return false;
  }
}

async function fetchNote(conversation: string | undefined): Promise<string> {
  const { channel, session } = await openConnection(conversation, { start: false });
  return (await channel.request('agent.note', { session })).note;
}
