import { signal } from '@preact/signals';
import type { ChatState } from '../../lib/chat/chat-state.js';
import { ChatClient } from '../../lib/chat/chat-client.js';
import type { Outbox } from '../../lib/chat/outbox.js';
import { connect } from '../client/socket.js';
import { addressedSession, showInAddress } from './address.js';
import { announce, announcements, notifyWaitingSessions, showInTitle } from './notifications.js';
import { readStored, writeStored } from './storage.js';
import { reconnected, toast } from './view.js';

/** Streamed text reads as smoothly at this pace as in every frame, for a third of the work. */
const STREAMING_PAUSE_MS = 35;

/** The chat's state as it was last drawn: a burst of tokens is drawn once. */
export const chatState = signal<ChatState | undefined>(undefined);

/** A component that fetches text from the daemon fetches it again when this changes. See `ChatState.refreshes`. */
export const refreshes = signal(0);

export function startChat(session: string | undefined): ChatClient {
  let last: ChatState | undefined;
  let drawing = false;
  const draw = async (): Promise<void> => {
    drawing = true;
    while (chatState.value !== last) {
      await new Promise(requestAnimationFrame);
      chatState.value = last;
      if (last?.timeline.reply) await new Promise((resolve) => setTimeout(resolve, STREAMING_PAUSE_MS));
    }
    drawing = false;
  };
  const chat = new ChatClient({
    connect,
    outbox: readStored<Outbox>('outbox'),
    onChange(state) {
      const before = last;
      last = state;
      if (!drawing) void draw();
      if (state.connection !== before?.connection && state.connection.state === 'online') reconnected.value = {};
      if (state.refreshes !== refreshes.value) {
        announcements.value = [];
        toast.value = undefined;
      }
      refreshes.value = state.refreshes;
      if (state.outbox !== before?.outbox) saveOutbox(before?.outbox ?? [], state.outbox);
      if (state.open !== before?.open) showInAddress(state.open);
      if (state.sessions === before?.sessions && state.open === before?.open) return;
      showInTitle(state);
      notifyWaitingSessions(before?.sessions, state);
      chat.open(sessionToOpen(state));
    },
    onEvent: (event) => announce(event, chat.state.open),
  });
  chat.open(session);
  addEventListener('hashchange', () => chat.open(addressedSession() ?? chat.state.open));
  addEventListener('online', () => chat.reconnect());
  addEventListener('offline', () => chat.reconnect());
  document.addEventListener('visibilitychange', () => document.hidden || chat.reconnect());
  return chat;
}

/**
 * If none is open, one that was removed with a message unsent, or else the latest. An address that was typed by hand may
 * hold a name, or the start of an id.
 */
function sessionToOpen({ open, sessions, outbox }: ChatState): string | undefined {
  if (!sessions) return open;
  const stranded = outbox.find(({ session }) => !sessions.some(({ id }) => id === session));
  if (open === undefined) return stranded?.session ?? sessions[0]?.id;
  if (sessions.some(({ id }) => id === open)) return open;
  const meant = sessions.find(({ name, conversation }) => name === open || conversation?.id === open);
  const [first, second] = sessions.filter(({ id }) => id.startsWith(open));
  return meant?.id ?? (second ? open : (first?.id ?? open));
}

/** Unsent messages outlive the tab. All tabs share one list, and each changes only the rows that it holds. */
function saveOutbox(before: Outbox, now: Outbox): void {
  const own = new Set([...before, ...now].map(({ id }) => id));
  const rows = [...(readStored<Outbox>('outbox') ?? []).filter(({ id }) => !own.has(id)), ...now];
  writeStored('outbox', rows.length > 0 ? rows : undefined);
}
