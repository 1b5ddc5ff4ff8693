import { randomUUID } from 'node:crypto';
import type { Compaction, Message } from '../protocol/events.js';

export function systemMessage(text: string): Message {
  return { type: 'message', id: randomUUID(), role: 'system', text };
}

export function newCompaction(trigger: Compaction['trigger'], method: Compaction['method']): Compaction {
  return { type: 'compaction', id: randomUUID(), state: 'running', trigger, method };
}
