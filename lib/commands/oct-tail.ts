import { setTimeout as sleep } from 'node:timers/promises';
import { follow, persist } from '../client/follow.js';
import type { Channel } from '../protocol/channel.js';
import { hasCode, OctError } from '../protocol/errors.js';
import { isChatEntry, type Message, type Saved, type SessionEvent } from '../protocol/events.js';
import { LIMITS } from '../protocol/limits.js';
import { oneLine } from '../protocol/plain-text.js';
import { defineCommand } from './shell/command.js';
import { pickSession, reachDaemon } from './shell/daemon.js';
import { formatEntry } from './shell/entries.js';
import { COMMON_OPTIONS } from './shell/options.js';
import { painter, print, printRecord, tell } from './shell/output.js';

const DEFAULT_MESSAGES = 20;

/** A terminal's conversation has no events, only a file that grows. */
const TERMINAL_POLL_MS = 500;

interface Tail {
  channel: Channel;
  reconnect(): Promise<Channel>;
  lines: number;
  since: number | undefined;
  follow: boolean;
  show(event: Saved, prefix?: string): void;
  /** Text leaves out a request for approval that has been answered since. */
  json: boolean;
}

export const command = defineCommand({
  name: 'oct-tail',
  summary: "Print a conversation's history, and follow it",
  options: {
    ...COMMON_OPTIONS,
    lines: { type: 'integer', alias: 'n', describe: `How many messages to start with (default ${DEFAULT_MESSAGES})` },
    since: { type: 'integer', describe: 'Start after the event with this seq' },
    follow: { type: 'boolean', alias: 'f', describe: 'Go on printing what happens' },
    all: { type: 'boolean', describe: 'Follow every session' },
  },

  async run({ url, session: ref, all, since, json = false, color, ...options }) {
    if (all && ref !== undefined) throw new OctError('invalid', '--all and -s exclude each other; drop one.');
    const client = await reachDaemon({ url });
    const paint = painter(color);
    const tail: Tail = {
      channel: client.channel,
      // A follower does not start the daemon again, or "octd stop" would never hold.
      reconnect: async () => (await reachDaemon({ url, start: false })).channel,
      lines: options.lines ?? DEFAULT_MESSAGES,
      since,
      follow: options.follow ?? false,
      json,
      show(event, prefix) {
        if (json) printRecord(event);
        else if (event.type === 'approval' || isChatEntry(event)) print(formatEntry(event, paint, prefix));
        else if (event.type === 'cleared') print(paint('dim', `${prefix ?? ''}The session was cleared.`));
      },
    };
    if (all) return tailAll(tail);
    const shown = await client.channel.request('session.show', { session: await pickSession(client, ref) });
    return 'state' in shown ? tailSession(tail, shown.id) : tailTerminal(tail, shown.id);
  },
});

async function tailSession(tail: Tail, session: string): Promise<void> {
  const { seq, approvals } = await tail.channel.request('history', { session, limit: 1 });
  const first = tail.since === undefined ? (await lastMessages(tail.channel, session, tail.lines))[0] : undefined;
  const after = tail.since ?? Math.min(seq, (first?.seq ?? Infinity) - 1);
  const isAnswered = (event: Saved): boolean =>
    event.type === 'approval' &&
    event.state === 'pending' &&
    event.seq <= seq &&
    !approvals.some(({ id }) => id === event.id);

  await stream(tail, session, after, (event) => {
    if ('seq' in event && (tail.json || !isAnswered(event))) tail.show(event);
    if (event.type === 'removed') tell('The session was removed.');
    return event.type === 'removed';
  });
}

async function tailAll(tail: Tail): Promise<void> {
  const { seq } = await tail.channel.request('subscribe', { follow: false });
  const { sessions } = await tail.channel.request('session.list', {});
  const names = new Map(sessions.map(({ id, name }) => [id, name]));
  await stream({ ...tail, follow: tail.follow || tail.since === undefined }, undefined, tail.since ?? seq, (event) => {
    if (event.type === 'session') names.set(event.session, event.record.name);
    if ('seq' in event) tail.show(event, `[${oneLine(names.get(event.session) ?? event.session)}] `);
  });
}

async function stream(
  { channel, ...tail }: Tail,
  session: string | undefined,
  after: number,
  onEvent: (event: SessionEvent) => boolean | void,
): Promise<void> {
  if (tail.follow)
    return follow({ channel, reconnect: () => tail.reconnect(), session, after, patienceMs: Infinity, onEvent });
  channel.onEvent = onEvent;
  await channel.request('subscribe', { session, after, follow: false });
}

async function tailTerminal(tail: Tail, session: string): Promise<void> {
  let { channel, since } = tail;
  let printed: string | undefined;
  do {
    if (printed !== undefined) await sleep(TERMINAL_POLL_MS);
    try {
      const { updated } = await channel.request('session.show', { session });
      if (updated === printed) continue;
      for (const message of await lastMessages(channel, session, since === undefined ? tail.lines : Infinity, since)) {
        tail.show(message);
        since = message.seq;
      }
      since ??= (await lastMessages(channel, session, 1))[0]?.seq ?? 0;
      printed = updated;
    } catch (error) {
      if (!tail.follow || !hasCode(error, 'no_daemon')) throw error;
      channel = await persist(() => tail.reconnect(), Infinity);
    }
  } while (tail.follow);
}

/** Oldest first, and none from before `after`. */
async function lastMessages(channel: Channel, session: string, count: number, after = 0): Promise<Saved<Message>[]> {
  const pages: Saved<Message>[][] = [];
  for (let wanted = count; wanted > 0 && (pages[0]?.[0]?.seq ?? Infinity) > after + 1;) {
    const page = { session, limit: Math.min(wanted, LIMITS.historyPage), before: pages[0]?.[0]?.seq };
    const { messages } = await channel.request('message.list', page);
    if (messages.length === 0) break;
    pages.unshift(messages);
    wanted -= messages.length;
  }
  return pages.flat().filter(({ seq }) => seq > after);
}
