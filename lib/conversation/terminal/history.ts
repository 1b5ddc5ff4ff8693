import type { ChatEntry } from '../../protocol/events.js';
import type { VendorConversation } from '../../protocol/sessions.js';
import { settleAfresh } from '../../runtime/settle.js';
import type { Page, PageRequest } from '../../store/events.js';
import { BranchCache } from '../../transcripts/branch-cache.js';
import { type Place, readAllBranches } from '../../transcripts/messages.js';

const KEPT_MS = 20_000;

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
  branches: BranchCache;
  expiry: NodeJS.Timeout;
}

/** By path. With these, paging and following cost by what they return, and not by the size of the transcript. */
const outlines = new Map<string, Outline>();

/** A page of a conversation that is no session, read from its transcript. An entry's `seq` is its place there. */
export async function readTerminalPage(
  conversation: VendorConversation,
  request: PageRequest,
  kind: 'chat' | 'messages',
): Promise<Page<ChatEntry>> {
  const { before = Infinity, after, limit } = request;
  const outline = outlineOf(conversation.path);
  const start = bookmarkFor(outline, request);
  const events: ChatEntry[] = [];
  let [reached, more] = [0, false];
  for await (const entry of readOn(conversation, outline, start)) {
    reached = entry.seq;
    if (reached >= before) break;
    if (reached <= (after ?? 0) || (kind === 'messages' && entry.type !== 'message')) continue;
    more = events.length === limit;
    if (more && after !== undefined) break;
    if (more) events.shift();
    events.push(entry);
  }
  // Otherwise the transcript has been rewritten, and no longer has what the bookmark promised.
  if (!start || (after === undefined ? more : reached > 0)) return { events, more };
  forget(conversation.path);
  return readTerminalPage(conversation, request, kind);
}

/** The last one that lies ahead of all of the page. */
function bookmarkFor({ bookmarks }: Outline, { before = Infinity, after, limit }: PageRequest): Bookmark | undefined {
  if (after !== undefined) return bookmarks.findLast(({ seq }) => seq <= after);
  const messages = bookmarks.findLast(({ seq }) => seq <= before)?.messagesBefore ?? 0;
  return bookmarks.findLast(({ messagesBefore }) => messagesBefore < messages - limit);
}

/** Adds to the outline as it goes. It gives nothing if the message at `start` is gone. */
async function* readOn(
  conversation: VendorConversation,
  { bookmarks, seqOf, branches }: Outline,
  start: Bookmark | undefined,
): AsyncGenerator<ChatEntry> {
  let { seq, messagesBefore } = start ?? { seq: 1, messagesBefore: 0 };
  const cameEarlier = (id: string): boolean => (seqOf.get(id) ?? Infinity) < (start?.seq ?? 1);
  for await (const { entry, place, abandoned } of readAllBranches(conversation, start?.place, branches, cameEarlier)) {
    if (seq === start?.seq && entry.id !== start.id) return;
    seqOf.set(entry.id, seq);
    if (place && seq > (bookmarks.at(-1)?.seq ?? 0)) bookmarks.push({ id: entry.id, place, seq, messagesBefore });
    if (entry.type === 'message' && !abandoned) messagesBefore++;
    // An abandoned entry keeps its number, so that whoever follows the conversation gets what comes after a rewind.
    if (!abandoned) yield { seq, session: conversation.id, ...entry };
    seq++;
  }
}

function outlineOf(path: string): Outline {
  const outline = outlines.get(path) ?? {
    bookmarks: [],
    seqOf: new Map(),
    branches: new BranchCache(),
    expiry: setTimeout(forget, KEPT_MS, path).unref(),
  };
  outline.expiry.refresh();
  outlines.set(path, outline);
  return outline;
}

function forget(path: string): void {
  clearTimeout(outlines.get(path)?.expiry);
  outlines.delete(path);
  settleAfresh();
}
