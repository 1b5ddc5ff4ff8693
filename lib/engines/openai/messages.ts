import type { Role } from '../../protocol/events.js';

export interface ChatMessage {
  role: Role;
  content: string;
}

const MISSING_OPENING: ChatMessage = { role: 'user', content: '(The conversation continues from an earlier point.)' };

/**
 * Many chat templates accept only one system message followed by alternating user and assistant messages. A stopped or
 * failed turn leaves two user messages in a row, so neighbours with the same role are joined.
 */
export function alternate(said: { role: Role; text: string }[]): ChatMessage[] {
  const messages: ChatMessage[] = [];
  for (const { role: speaker, text } of said.filter((message) => message.text)) {
    const last = messages.at(-1);
    const hasBegun = last !== undefined && last.role !== 'system';
    const role = speaker === 'system' && hasBegun ? 'user' : speaker;
    if (last?.role === role) last.content += `\n\n${text}`;
    else messages.push(...(role === 'assistant' && !hasBegun ? [MISSING_OPENING] : []), { role, content: text });
  }
  return messages;
}

/** Every word takes at least one token, so a model that counts fewer tokens than this has not read everything. */
export function countWords(messages: ChatMessage[]): number {
  return messages.reduce((total, { content }) => total + (content.match(/(?<!\S)[\p{L}\p{N}]/gu)?.length ?? 0), 0);
}
