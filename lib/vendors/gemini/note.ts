import type { Json } from '../../protocol/json.js';
import type { DueNote } from '../../transcripts/watcher.js';
import { lacksNote } from './transcript/watcher.js';

/** Says how to answer one of Gemini's hooks, if the conversation has had no note since its last compaction. */
export function noteForGeminiHook({
  hook_event_name: hookEventName,
  transcript_path: transcript,
  session_id: id,
}: Json): DueNote | undefined {
  if (hookEventName !== 'BeforeAgent' && hookEventName !== 'AfterTool') return undefined;
  if (typeof id !== 'string' || typeof transcript !== 'string' || !lacksNote(transcript)) return undefined;
  return {
    conversation: id,
    tool: 'mcp_oct_recall',
    answer: (additionalContext) => ({ hookSpecificOutput: { hookEventName, additionalContext } }),
  };
}
