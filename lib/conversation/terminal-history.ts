import type { ChatEntry } from '../protocol/events.js';
import type { VendorConversation } from '../protocol/sessions.js';
import type { Page, PageRequest } from '../store/events.js';
import { readMessages } from '../transcripts/messages.js';

/** A page of a conversation that is no session, read from its transcript. An entry's `seq` is its place there. */
export async function readTerminalPage(
  conversation: VendorConversation,
  { before = Infinity, limit }: PageRequest,
  kind: 'chat' | 'messages',
): Promise<Page<ChatEntry>> {
  const events: ChatEntry[] = [];
  let [seq, more] = [0, false];
  for await (const entry of readMessages(conversation)) {
    if (++seq >= before) break;
    if (kind === 'messages' && entry.type !== 'message') continue;
    if (events.push({ seq, session: conversation.id, ...entry }) > limit) more = events.shift() !== undefined;
  }
  return { events, more };
}
