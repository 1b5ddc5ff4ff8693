import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { Sandbox } from '../support/sandbox.js';

export const lines = (...records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

export function typedInClaude(box: Sandbox, id: string, text: string) {
  const message = { role: 'user', content: text };
  const timestamp = new Date().toISOString();
  return lines({ type: 'user', uuid: randomUUID(), sessionId: id, cwd: box.workspace, timestamp, message });
}

/** A conversation from a plain terminal, in which each of `texts` was typed. */
export function claudeConversation(box: Sandbox, ...texts: string[]) {
  const id = randomUUID();
  const content = texts.map((text) => typedInClaude(box, id, text)).join('');
  return { id, file: box.write(path.join(box.home, `.claude/projects/-work/${id}.jsonl`), content) };
}

export const rolloutLine = (type: string, payload: object) =>
  lines({ timestamp: new Date().toISOString(), type, payload });

export const codexMessage = (role: string, text: string) =>
  rolloutLine('response_item', { type: 'message', role, content: [{ type: 'input_text', text }] });

export function codexConversation(box: Sandbox, text: string, meta: object = {}) {
  const id = randomUUID();
  const name = `.codex/sessions/2026/03/04/rollout-2026-03-04T05-06-07-${id}.jsonl`;
  const head = rolloutLine('session_meta', { id, session_id: id, cwd: box.workspace, ...meta });
  return { id, file: box.write(path.join(box.home, name), head + codexMessage('user', text)) };
}
