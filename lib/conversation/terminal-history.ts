import type { ChatEntry } from '../protocol/events.js';
import type { VendorConversation } from '../protocol/sessions.js';
import type { Page, PageRequest } from '../store/events.js';
import { readMessages, type Place } from '../transcripts/messages.js';

const KEPT_MS = 60_000;

/** A typed message, at which a reading can begin. */
interface Bookmark {
  id: string;
  place: Place;
  seq: number;
  messagesBefore: number;
}

/** What readings of a transcript have learned of its order. It holds no text. */
interface Outline {
  bookmarks: Bookmark[];
  seqOf: Map<string, number>;
  expiry: NodeJS.Timeout;
}

/** By path. With these, paging and following cost by what they return, and not by the size of the transcript. */
const outlines = new Map<string, Outline>();

/** A page of a conversation that is no session, read from its transcript. An entry's `seq` is its place there. */
export async function readTerminalPage(
  conversation: VendorConversation,
  { before = Infinity, limit }: PageRequest,
  kind: 'chat' | 'messages',
): Promise<Page<ChatEntry>> {
  const { bookmarks, seqOf } = outlineOf(conversation.path);
  const reach = (bookmarks.findLast(({ seq }) => seq <= before)?.messagesBefore ?? 0) - limit;
  const start = bookmarks.findLast(({ messagesBefore }) => messagesBefore < reach);
  const firstSeq = start?.seq ?? 1;
  const cameEarlier = (id: string): boolean => (seqOf.get(id) ?? Infinity) < firstSeq;

  const events: ChatEntry[] = [];
  let [seq, messagesBefore, more] = [firstSeq, start?.messagesBefore ?? 0, false];
  for await (const { entry, place } of readMessages(conversation, start?.place, cameEarlier)) {
    if (seq >= before || (start && seq === firstSeq && entry.id !== start.id)) break;
    seqOf.set(entry.id, seq);
    if (place && seq > (bookmarks.at(-1)?.seq ?? 0)) bookmarks.push({ id: entry.id, place, seq, messagesBefore });
    if (kind === 'chat' || entry.type === 'message') events.push({ seq, session: conversation.id, ...entry });
    if (events.length > limit) more = events.shift() !== undefined;
    if (entry.type === 'message') messagesBefore++;
    seq++;
  }
  // More than a page followed the bookmark, unless the transcript has been rewritten.
  if (more || !start) return { events, more };
  forget(conversation.path);
  return readTerminalPage(conversation, { before, limit }, kind);
}

function outlineOf(path: string): Outline {
  const outline = outlines.get(path) ?? {
    bookmarks: [],
    seqOf: new Map(),
    expiry: setTimeout(forget, KEPT_MS, path).unref(),
  };
  outline.expiry.refresh();
  outlines.set(path, outline);
  return outline;
}

function forget(path: string): void {
  clearTimeout(outlines.get(path)?.expiry);
  outlines.delete(path);
}
