import { listClaudeProcesses } from '../../vendors/claude/processes.js';
import { OctError } from '../../protocol/errors.js';
import type { SessionRecord } from '../../store/session-record.js';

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

/** Two processes would fork the conversation, and each would miss what the other was told. */
export function terminalBusy(): OctError {
  return new OctError('busy', 'The conversation is open in a terminal; leave it there, and try again.');
}
