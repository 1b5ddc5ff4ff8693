import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type { SessionRecord } from '../store/session-record.js';

/**
 * Claude lets a second process into a conversation, but lists each of its processes in its home. Codex refuses the
 * second process, which says the same.
 */
export async function isOpenInTerminal({ conversations, engine }: SessionRecord): Promise<boolean> {
  const conversation = conversations[engine];
  if (conversation?.vendor !== 'claude') return false;
  const folder = path.join(conversation.home, 'sessions');
  const names = await readdir(folder).catch(() => []);
  const uses = names.map((name) => isUsedBy(path.join(folder, name), conversation.id).catch(() => false));
  return (await Promise.all(uses)).includes(true);
}

async function isUsedBy(entry: string, conversation: string): Promise<boolean> {
  const { sessionId, pid, entrypoint } = JSON.parse(await readFile(entry, 'utf8')) as Record<string, unknown>;
  // Signal 0 only asks whether the process is there: a killed one leaves its entry behind.
  return sessionId === conversation && entrypoint === 'cli' && typeof pid === 'number' && process.kill(pid, 0);
}
