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

/** How many entries stay in memory while the user is at the end of the chat. Older ones are fetched again on demand. */
export const HELD_ENTRIES = 500;

/** The loaded entries of one session, and its work in progress. It is immutable, so views can compare it with `===`. */
export interface Timeline {
  loaded: boolean;
  /** The `seq` of the last saved event that has been applied. */
  seq: number;
  generation: number;
  /** The newest entries, oldest first, with none missing in between. */
  entries: readonly ChatEntry[];
  /** The daemon has older entries than the loaded ones. */
  more: boolean;
  /** The user has scrolled up, so old entries must not be dropped. */
  browsing: boolean;
  /** The turns that are queued or running. */
  turns: readonly Saved<Turn>[];
  approvals: readonly Saved<Approval>[];
  compaction: Saved<Compaction> | undefined;
  /** The reply being written, and what the agent is doing now. */
  reply: string;
  activity: string;
}

export const UNLOADED: Timeline = {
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

/** Replaces the timeline with the newest page, unless the timeline is already as new as the page. */
export function withSnapshot(timeline: Timeline, page: HistoryPage): Timeline {
  if (timeline.loaded && page.seq <= timeline.seq) return timeline;
  const { entries, more, seq, generation, turns, approvals, compaction, live } = page;
  const open = { turns, approvals, compaction, reply: live?.text ?? '', activity: live?.activity ?? '' };
  return { loaded: true, browsing: timeline.browsing, entries, more, seq, generation, ...open };
}

/** Prepends the page of entries older than `before`. Ignores it if that entry is no longer the oldest loaded one. */
export function withOlder(timeline: Timeline, before: number, page: HistoryPage): Timeline {
  if (page.generation !== timeline.generation || timeline.entries[0]?.seq !== before) return timeline;
  return { ...timeline, entries: [...page.entries, ...timeline.entries], more: page.more };
}

export function withBrowsing(timeline: Timeline, browsing: boolean): Timeline {
  return timeline.browsing === browsing ? timeline : trimmed({ ...timeline, browsing });
}

/** Events must come in order from the snapshot's `seq` on. Earlier ones and repeats change nothing. */
export function withEvent(timeline: Timeline, event: SessionEvent): Timeline {
  if (!timeline.loaded) return timeline;
  if ('seq' in event) return event.seq > timeline.seq ? withSaved({ ...timeline, seq: event.seq }, event) : timeline;
  if (!('turn' in event) || !timeline.turns.some(({ id }) => id === event.turn)) return timeline;
  if (event.type === 'activity') return { ...timeline, activity: event.text };
  return { ...timeline, reply: (event.reset ? '' : timeline.reply) + event.text };
}

export function runningTurn(timeline: Timeline): Saved<Turn> | undefined {
  return timeline.turns.find(({ state, into }) => state === 'running' && into === undefined);
}

/** Whether the oldest loaded entry is the first one after a clear. */
export function startsAtClear({ generation, more }: Timeline): boolean {
  return generation > 1 && !more;
}

/** Whether a turn or a compaction is queued or running. */
export function isBusy(timeline: Timeline): boolean {
  return timeline.turns.length > 0 || timeline.compaction !== undefined;
}

/** Whether this message's turn is queued behind another turn or a compaction. */
export function isQueued(timeline: Timeline, message: Message): boolean {
  const position = timeline.turns.findIndex((turn) => turn.message === message.id && turn.state === 'queued');
  return position >= 0 && (position > 0 || runningTurn(timeline) !== undefined || timeline.compaction !== undefined);
}

function withSaved(timeline: Timeline, event: Saved): Timeline {
  const next = withOpenWork(timeline, event);
  return isChatEntry(event) ? trimmed({ ...next, entries: [...next.entries, event] }) : next;
}

function withOpenWork(timeline: Timeline, event: Saved): Timeline {
  switch (event.type) {
    case 'message':
      return event.role === 'assistant' ? { ...timeline, reply: '' } : timeline;
    case 'turn': {
      const next = { ...timeline, turns: tracked(timeline.turns, event, !isFinal(event.state)) };
      return runningTurn(next)?.id === runningTurn(timeline)?.id ? next : { ...next, reply: '', activity: '' };
    }
    case 'approval':
      return { ...timeline, approvals: tracked(timeline.approvals, event, event.state === 'pending') };
    case 'compaction':
      return { ...timeline, compaction: event.state === 'running' ? event : undefined };
    case 'cleared':
      return { ...UNLOADED, loaded: true, seq: event.seq, generation: event.generation };
    case 'usage':
      return timeline;
  }
}

/** Adds or updates `item` if it is still open, and removes it otherwise. The list keeps its order. */
function tracked<Item extends { id: string }>(items: readonly Item[], item: Item, open: boolean): Item[] {
  if (!open) return items.filter(({ id }) => id !== item.id);
  const position = items.findIndex(({ id }) => id === item.id);
  return position < 0 ? [...items, item] : items.with(position, item);
}

function trimmed(timeline: Timeline): Timeline {
  if (timeline.browsing || timeline.entries.length <= HELD_ENTRIES) return timeline;
  return { ...timeline, entries: timeline.entries.slice(-HELD_ENTRIES), more: true };
}
