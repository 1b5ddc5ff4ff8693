import { openSession, outgoingRows, type ChatState } from '../../chat/chat-state.js';
import { runningTurn, startsAtClear, type Timeline } from '../../chat/timeline.js';
import { inReadingOrder } from '../../chat/reading-order.js';
import { waitOf, WAS_CLEARED } from '../../chat/labels.js';
import type { ChatEntry } from '../../protocol/events.js';
import { stripControls } from '../../protocol/plain-text.js';
import { hasCodeColors } from '../markdown/code.js';
import { GrowingMarkdown } from '../markdown/markdown.js';
import type { Blocks } from '../scrollback.js';
import { prefixLines, type Line } from '../text/line.js';
import { THEME } from '../theme.js';
import type { Note } from '../view.js';
import {
  GUTTER,
  PROGRESS_BULLET,
  renderEntry,
  renderOutgoing,
  renderNotice,
  renderFootnote,
  type Layout,
} from './entries.js';
import { renderWelcome } from './welcome.js';

/** The most entries whose layout is cached, which limits memory use while the user scrolls through a long chat. */
const KEPT_LAYOUTS = 1000;
const STRETCH = 200;

/** Lays out a chat as blocks: the welcome text, one block for each entry, and the work in progress. */
export class ChatBlocks {
  readonly #laidOut = new Map<ChatEntry, Line[]>();
  readonly #reply = new GrowingMarkdown();
  /** Notes, keyed by the `seq` of the entry that they follow. */
  readonly #notes = new Map<number, Note[]>();
  #layoutKey = '';
  #lastReply: { text: string; lines: Line[] } | undefined;

  addNote(timeline: Timeline, note: Note): void {
    const after = timeline.entries.at(-1)?.seq ?? 0;
    this.#notes.set(after, [...(this.#notes.get(after) ?? []), note]);
  }

  dropNotes(): void {
    this.#notes.clear();
  }

  of(state: ChatState, layout: Layout): Blocks {
    const layoutKey = `${layout.width} ${layout.expanded} ${hasCodeColors()}`;
    if (layoutKey !== this.#layoutKey || this.#laidOut.size > KEPT_LAYOUTS) {
      this.#laidOut.clear();
      this.#lastReply = undefined;
    }
    this.#layoutKey = layoutKey;

    const { entries } = state.timeline;
    const entryAt = readingOrder(state.timeline);
    let underWay: Line[] | undefined;
    // The last block's key sorts just before the next entry's. A user who has scrolled into a streamed reply therefore
    // keeps their position when that reply is saved.
    const keyAt = (index: number): number => (index === 0 ? 0 : (entries[index - 1]?.seq ?? keyAt(index - 1) + 0.5));
    return {
      count: entries.length + 2,
      keyAt,
      linesAt: (index) => {
        if (index > entries.length) return (underWay ??= this.#underWay(state, layout));
        const entry = index > 0 ? entryAt(index - 1) : undefined;
        const lines = entry ? this.#entry(entry, state.timeline, layout) : beginning(state, layout.width);
        const notes = this.#notes.get(keyAt(index));
        return notes ? lines.concat(...notes.map((note) => spaced(renderNote(note, layout.width)))) : lines;
      },
    };
  }

  #entry(entry: ChatEntry, timeline: Timeline, layout: Layout): Line[] {
    const lines = this.#laidOut.get(entry) ?? spaced(renderEntry(entry, layout));
    this.#laidOut.set(entry, lines);
    const wait = waitOf(timeline, entry);
    if (!wait) return lines;
    return lines.concat(
      renderFootnote(wait.isSteer ? wait.text : `${wait.text} · /cancel`, THEME.warning, layout.width),
    );
  }

  #underWay(state: ChatState, layout: Layout): Line[] {
    const online = state.connection.state === 'online';
    const outgoing = outgoingRows(state).flatMap((row) => spaced(renderOutgoing(row, online, layout)));
    return this.#replyLines(state.timeline.reply, layout.width).concat(outgoing);
  }

  #replyLines(text: string, width: number): Line[] {
    if (text !== this.#lastReply?.text) {
      const lines = this.#reply.render(stripControls(text), width - GUTTER);
      this.#lastReply = { text, lines: spaced(prefixLines(lines, PROGRESS_BULLET)) };
    }
    return this.#lastReply.lines;
  }
}

/** Sorts the entries lazily, in batches counted from the end, so that only the visible batches are sorted. */
function readingOrder(timeline: Timeline): (index: number) => ChatEntry | undefined {
  const { entries } = timeline;
  const stretches = new Map<number, ChatEntry[]>();
  return (index) => {
    const end = entries.length - STRETCH * Math.floor((entries.length - 1 - index) / STRETCH);
    const start = Math.max(0, end - STRETCH);
    if (!stretches.has(end)) stretches.set(end, inReadingOrder(entries.slice(start, end), runningTurn(timeline)?.id));
    return stretches.get(end)?.[index - start];
  };
}

function beginning(state: ChatState, width: number): Line[] {
  const { problem, timeline } = state;
  if (problem) return spaced(renderNotice('✗', `${problem} Ctrl+S lists the sessions.`, THEME.error, width));
  const session = openSession(state);
  if (!session || !timeline.loaded || timeline.more) return [];
  const cleared = startsAtClear(timeline) ? renderNotice('·', WAS_CLEARED, THEME.muted, width) : [];
  return [...renderWelcome(session, timeline.entries.length === 0, width), ...spaced(cleared)];
}

function renderNote({ text, tone }: Note, width: number): Line[] {
  return tone === 'error' ? renderNotice('✗', text, THEME.error, width) : renderNotice('·', text, THEME.muted, width);
}

function spaced(lines: Line[]): Line[] {
  return lines.length > 0 ? [[], ...lines] : lines;
}
