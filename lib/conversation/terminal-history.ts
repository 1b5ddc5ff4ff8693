import type { Message, Saved } from '../protocol/events.js';
import type { VendorConversation } from '../protocol/sessions.js';
import type { Page, PageRequest } from '../store/events.js';
import { readMessages } from '../transcripts/messages.js';

/** A page of a conversation that is no session, read from its transcript. A message's `seq` is its place there. */
export async function readTerminalPage(
  conversation: VendorConversation,
  { before = Infinity, limit }: PageRequest,
): Promise<Page<Saved<Message>>> {
  const events: Saved<Message>[] = [];
  let seq = 0;
  for await (const message of readMessages(conversation)) {
    if (++seq >= before) break;
    if (events.push({ seq, session: conversation.id, type: 'message', ...message }) > limit) events.shift();
  }
  return { events, more: (events[0]?.seq ?? 1) > 1 };
}
