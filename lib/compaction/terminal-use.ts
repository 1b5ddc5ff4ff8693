import { listClaudeProcesses } from '../agent/claude-processes.js';
import type { SessionRecord } from '../store/session-record.js';

/**
 * Claude lets a second process into a conversation, but lists each of its processes in its home. Codex refuses the
 * second process, which says the same.
 */
export function isOpenInTerminal({ conversations, engine }: SessionRecord): boolean {
  const saved = conversations[engine];
  if (saved?.vendor !== 'claude') return false;
  return listClaudeProcesses(saved.home).some(
    ({ conversation, inTerminal }) => inTerminal && conversation === saved.id,
  );
}
