import {
  isChatEntry,
  isFinal,
  type Approval,
  type ChatEntry,
  type Compaction,
  type Message,
  type Saved,
  type SessionEvent,
  type Turn,
} from '../protocol/events.js';
import type { HistoryPage } from '../protocol/methods.js';

/** How many entries are held while the reader is at the end. Older ones are fetched again on demand. */
export const HELD_ENTRIES = 500;

/** What a client knows of one session. It is never changed in place, so `===` tells a view what to redraw. */
export interface History {
  loaded: boolean;
  /** Every saved event up to this one is accounted for. */
  seq: number;
  generation: number;
  /** The newest entries, oldest first, with none missing in between. */
  entries: readonly ChatEntry[];
  /** There are entries before the first. */
  more: boolean;
  /** The reader is further up, so nothing is let go. */
  browsing: boolean;
  /** Queued and running. */
  turns: readonly Saved<Turn>[];
  approvals: readonly Saved<Approval>[];
  compaction: Saved<Compaction> | undefined;
  /** The reply being written, and what the agent is doing now. */
  reply: string;
  activity: string;
}

export const UNLOADED: History = {
  loaded: false,
  seq: 0,
  generation: 0,
  entries: [],
  more: false,
  browsing: false,
  turns: [],
  approvals: [],
  compaction: undefined,
  reply: '',
  activity: '',
};

/** Takes the newest page, unless what is held is newer. */
export function withSnapshot(history: History, page: HistoryPage): History {
  if (history.loaded && page.seq <= history.seq) return history;
  const { entries, more, seq, generation, turns, approvals, compaction, live } = page;
  const open = { turns, approvals, compaction, reply: live?.text ?? '', activity: live?.activity ?? '' };
  return { loaded: true, browsing: history.browsing, entries, more, seq, generation, ...open };
}

/** Takes the page that was asked for `before` an entry, unless a clear or a trim has taken that entry since. */
export function withOlder(history: History, before: number, page: HistoryPage): History {
  if (page.generation !== history.generation || history.entries[0]?.seq !== before) return history;
  return { ...history, entries: [...page.entries, ...history.entries], more: page.more };
}

export function withBrowsing(history: History, browsing: boolean): History {
  return history.browsing === browsing ? history : trimmed({ ...history, browsing });
}

/** Events must come in order from the snapshot's `seq` on. Earlier ones and repeats change nothing. */
export function withEvent(history: History, event: SessionEvent): History {
  if (!history.loaded) return history;
  if ('seq' in event) return event.seq > history.seq ? withSaved({ ...history, seq: event.seq }, event) : history;
  if (!('turn' in event) || !history.turns.some(({ id }) => id === event.turn)) return history;
  if (event.type === 'activity') return { ...history, activity: event.text };
  return { ...history, reply: (event.reset ? '' : history.reply) + event.text };
}

export function runningTurn(history: History): Saved<Turn> | undefined {
  return history.turns.find(({ state, into }) => state === 'running' && into === undefined);
}

/** Whether the first entry that is held comes right after a clear. */
export function startsAtClear({ generation, more }: History): boolean {
  return generation > 1 && !more;
}

/** Whether a stop would stop anything. */
export function isBusy(history: History): boolean {
  return history.turns.length > 0 || history.compaction !== undefined;
}

/** Whether this message waits behind other work for a turn of its own. */
export function isQueued(history: History, message: Message): boolean {
  const position = history.turns.findIndex((turn) => turn.message === message.id && turn.state === 'queued');
  return position >= 0 && (position > 0 || runningTurn(history) !== undefined || history.compaction !== undefined);
}

function withSaved(history: History, event: Saved): History {
  const next = withOpenWork(history, event);
  return isChatEntry(event) ? trimmed({ ...next, entries: [...next.entries, event] }) : next;
}

function withOpenWork(history: History, event: Saved): History {
  switch (event.type) {
    case 'message':
      return event.role === 'assistant' ? { ...history, reply: '' } : history;
    case 'turn': {
      const next = { ...history, turns: tracked(history.turns, event, !isFinal(event.state)) };
      return runningTurn(next)?.id === runningTurn(history)?.id ? next : { ...next, reply: '', activity: '' };
    }
    case 'approval':
      return { ...history, approvals: tracked(history.approvals, event, event.state === 'pending') };
    case 'compaction':
      return { ...history, compaction: event.state === 'running' ? event : undefined };
    case 'cleared':
      return { ...UNLOADED, loaded: true, seq: event.seq, generation: event.generation };
    case 'usage':
      return history;
  }
}

/** Keeps the latest word on each thing that is still open, in the order in which they began. */
function tracked<Item extends { id: string }>(items: readonly Item[], item: Item, open: boolean): Item[] {
  if (!open) return items.filter(({ id }) => id !== item.id);
  const position = items.findIndex(({ id }) => id === item.id);
  return position < 0 ? [...items, item] : items.with(position, item);
}

function trimmed(history: History): History {
  if (history.browsing || history.entries.length <= HELD_ENTRIES) return history;
  return { ...history, entries: history.entries.slice(-HELD_ENTRIES), more: true };
}
