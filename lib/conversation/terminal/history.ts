import type { ChatEntry } from '../../protocol/events.js';
import type { VendorConversation } from '../../protocol/sessions.js';
import { settleAfresh } from '../../runtime/settle.js';
import type { Page, PageRequest } from '../../store/events.js';
import { BranchCache } from '../../transcripts/branch-cache.js';
import type { TranscriptCatalog } from '../../transcripts/catalog.js';
import { readAllBranches, type FilePosition } from '../../transcripts/read-messages.js';

const KEPT_MS = 20_000;

/** The position of a user's message, from which the transcript can be read without reading what comes before. */
interface Bookmark {
  id: string;
  time: string;
  position: FilePosition;
  seq: number;
  messagesBefore: number;
}

/** The positions and numbers of the entries of a transcript that have been read so far. It holds no text. */
interface Outline {
  bookmarks: Bookmark[];
  seqOf: Map<string, number>;
  branches: BranchCache;
  expiry: NodeJS.Timeout;
}

/** Reads pages of conversations that are not sessions from their transcripts. An entry's `seq` is its position there. */
export class TerminalHistory {
  /** By transcript path. With an outline, a page is read from the nearest bookmark and not from the start of the file. */
  readonly #outlines = new Map<string, Outline>();
  readonly #catalog: TranscriptCatalog;

  constructor(catalog: TranscriptCatalog) {
    this.#catalog = catalog;
  }

  async page(
    conversation: VendorConversation,
    request: PageRequest,
    kind: 'chat' | 'messages',
  ): Promise<Page<ChatEntry>> {
    const { before = Infinity, after, limit } = request;
    const outline = this.#outlineOf(conversation.path);
    const start = bookmarkFor(outline, request);
    const events: ChatEntry[] = [];
    let [reached, more] = [0, false];
    for await (const entry of readFrom(this.#catalog, conversation, outline, start)) {
      reached = entry.seq;
      if (reached >= before) break;
      if (reached <= (after ?? 0) || (kind === 'messages' && entry.type !== 'message')) continue;
      more = events.length === limit;
      if (more && after !== undefined) break;
      if (more) events.shift();
      events.push(entry);
    }
    if (!start || (after === undefined ? more : reached > 0)) return { events, more };
    // The bookmark led to fewer entries than before, so the transcript has been rewritten.
    this.#forget(conversation.path);
    return this.page(conversation, request, kind);
  }

  /** A `seq` from which to read on in order to find the entries of `time`. It is 0 if nothing has been read yet. */
  seqBefore({ path }: VendorConversation, time: string): number {
    const { bookmarks } = this.#outlineOf(path);
    const reached = bookmarks.findIndex((bookmark) => bookmark.time >= time);
    return (bookmarks[(reached < 0 ? bookmarks.length : reached) - 1]?.seq ?? 1) - 1;
  }

  #outlineOf(path: string): Outline {
    const outline = this.#outlines.get(path) ?? {
      bookmarks: [],
      seqOf: new Map(),
      branches: new BranchCache(),
      expiry: setTimeout(() => this.#forget(path), KEPT_MS).unref(),
    };
    outline.expiry.refresh();
    this.#outlines.set(path, outline);
    return outline;
  }

  #forget(path: string): void {
    clearTimeout(this.#outlines.get(path)?.expiry);
    this.#outlines.delete(path);
    settleAfresh();
  }
}

/** Finds the last bookmark that comes before every entry of the requested page. */
function bookmarkFor({ bookmarks }: Outline, { before = Infinity, after, limit }: PageRequest): Bookmark | undefined {
  if (after !== undefined) return bookmarks.findLast(({ seq }) => seq <= after);
  const messages = bookmarks.findLast(({ seq }) => seq <= before)?.messagesBefore ?? 0;
  return bookmarks.findLast(({ messagesBefore }) => messagesBefore < messages - limit);
}

/**
 * Yields the entries from `start` on, and adds them to the outline. Yields nothing if the message at `start` is gone.
 */
async function* readFrom(
  catalog: TranscriptCatalog,
  conversation: VendorConversation,
  { bookmarks, seqOf, branches }: Outline,
  start: Bookmark | undefined,
): AsyncGenerator<ChatEntry> {
  let { seq, messagesBefore } = start ?? { seq: 1, messagesBefore: 0 };
  const cameEarlier = (id: string): boolean => (seqOf.get(id) ?? Infinity) < (start?.seq ?? 1);
  for await (const { entry, position, abandoned } of readAllBranches(catalog, conversation, {
    from: start?.position,
    branches,
    cameEarlier,
  })) {
    if (seq === start?.seq && entry.id !== start.id) return;
    seqOf.set(entry.id, seq);
    if (position && seq > (bookmarks.at(-1)?.seq ?? 0))
      bookmarks.push({ id: entry.id, time: entry.time, position, seq, messagesBefore });
    if (entry.type === 'message' && !abandoned) messagesBefore++;
    // An entry that was rewound keeps its number, so that a client that follows by `seq` still gets the later entries.
    if (!abandoned) yield { seq, session: conversation.id, ...entry };
    seq++;
  }
}
