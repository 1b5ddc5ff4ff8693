import type { Channel, RequestOptions } from '../protocol/channel.js';
import { hasCode, messageOf } from '../protocol/errors.js';
import type { SessionEvent } from '../protocol/events.js';
import { LIMITS } from '../protocol/limits.js';
import type { HistoryPage, MethodName, Params, Result } from '../protocol/methods.js';
import type { Attachment, Environment } from '../protocol/sessions.js';
import { byActivity, changesOf, withRecord, type ChatState } from './chat-state.js';
import { UNLOADED, withBrowsing, withOlder, withSnapshot } from './timeline.js';
import { ReconnectingChannel } from './reconnecting-channel.js';
import { isUnsent, newOutgoing, post, withoutDelivered, withResult, type Outbox } from './outbox.js';

const PAGE_ENTRIES = 100;

interface ChatClientOptions {
  /** Opens a channel and completes the `hello` handshake. */
  connect: () => Promise<Channel>;
  /** Called for every change of state. A view should limit how often it redraws. */
  onChange: (state: ChatState) => void;
  /** Called after `onChange`, for a bell or an announcement. */
  onEvent?: (event: SessionEvent) => void;
  /** The environment of the agents that this client's requests start. */
  env?: Environment;
  /** Messages that an earlier run of the client did not deliver. */
  outbox?: Outbox;
}

/** Keeps the open session and the list of sessions up to date, and reconnects when the connection is lost. */
export class ChatClient {
  readonly env: Environment | undefined;
  readonly #options: ChatClientOptions;
  readonly #channel: ReconnectingChannel;
  #state: ChatState;
  /** Increases with each unsubscribe, so that late responses to an earlier subscription can be ignored. */
  #subscription = 0;
  /** The timeline on screen is out of date, and is about to be replaced. */
  #isStale = false;
  #hasConnected = false;
  #isDelivering = false;
  #paging: Promise<void> | undefined;
  #eventsWhileListing: SessionEvent[] | undefined;

  constructor(options: ChatClientOptions) {
    this.env = options.env;
    this.#options = options;
    this.#state = {
      connection: { state: 'connecting' },
      sessions: undefined,
      open: undefined,
      timeline: UNLOADED,
      problem: undefined,
      outbox: options.outbox ?? [],
      refreshes: 0,
    };
    this.#channel = new ReconnectingChannel({
      connect: options.connect,
      onChannel: (channel) => this.#resume(channel),
      onChange: (connection) => this.#update({ connection }),
    });
    this.#channel.wake();
  }

  get state(): ChatState {
    return this.#state;
  }

  /** Opens the session with this id. A name or an id prefix must be resolved first. */
  open(session: string | undefined): void {
    if (session === this.#state.open) return;
    this.#unsubscribe();
    this.#update({ open: session, timeline: UNLOADED, problem: undefined });
    void this.#subscribe();
  }

  /** Shows the message at once and delivers it when there is a connection. During a turn, it is sent as a steer. */
  send(text: string, attachments: Attachment[] = [], session = this.#state.open): void {
    if (session === undefined) throw new Error('No session is open.');
    this.#update({ outbox: [...this.#state.outbox, newOutgoing(session, text, attachments)] });
    void this.#deliver();
  }

  retry(id: string): void {
    this.#update({ outbox: withResult(this.#state.outbox, id, { error: undefined }) });
    void this.#deliver();
  }

  discard(id: string): void {
    this.#update({ outbox: this.#state.outbox.filter((row) => row.id !== id) });
  }

  /** Fetches the page of entries before the oldest loaded one, and stops old entries from being dropped. */
  loadOlder(limit = PAGE_ENTRIES): Promise<void> {
    return (this.#paging ??= this.#fetchOlder(limit).finally(() => (this.#paging = undefined)));
  }

  /** Call this when the user scrolls away from the end or back to it. Old entries are dropped only at the end. */
  browse(browsing: boolean): void {
    this.#update({ timeline: withBrowsing(this.#state.timeline, browsing) });
  }

  /** Sends a request on the current connection. A request that fails is not retried. */
  request<Name extends MethodName>(
    method: Name,
    params: Params<Name>,
    options?: RequestOptions,
  ): Promise<Result<Name>> {
    return this.#channel.request(method, params, options);
  }

  /** Skips the wait before the next attempt to connect. If there is a connection, checks that it still works. */
  reconnect(): void {
    this.#channel.wake();
  }

  /** Like `reconnect`, but waits until the attempt has succeeded or failed. */
  connectNow(): Promise<void> {
    return this.#channel.connectNow();
  }

  close(): void {
    this.#channel.close();
  }

  /** Sends the outbox one message at a time, so that messages are saved in the order in which they were typed. */
  async #deliver(): Promise<void> {
    if (this.#isDelivering) return;
    this.#isDelivering = true;
    for (let row; this.#channel.online && (row = this.#state.outbox.find(isUnsent));) {
      const result = await post(this.#channel, row, this.env);
      this.#update({ outbox: withResult(this.#state.outbox, row.id, result) });
    }
    this.#isDelivering = false;
  }

  #unsubscribe(): void {
    const session = this.#state.open;
    if (session !== undefined) this.request('unsubscribe', { session }).catch(() => {});
    this.#subscription++;
    this.#paging = undefined;
  }

  /** Fetches everything again, because the loaded text may contain a secret that has since been stored. */
  #refresh(): void {
    this.#update({ refreshes: this.#state.refreshes + 1 });
    // Subscribe to the list first, so that this client hears of a secret that is stored while the timeline loads.
    void this.#listSessions();
    this.#reloadTimeline();
  }

  /** The old timeline stays on screen until the new one arrives, so a half-typed answer is not lost. */
  #reloadTimeline(): void {
    this.#unsubscribe();
    this.#isStale = true;
    void this.#subscribe();
  }

  #resume(channel: Channel): void {
    channel.onEvent = (event) => {
      this.#eventsWhileListing?.push(event);
      this.#update(changesOf(this.#state, event));
      this.#options.onEvent?.(event);
      if (event.type !== 'stale') return;
      if (event.session === '') this.#refresh();
      else if (event.session === this.#state.open) this.#reloadTimeline();
    };
    if (this.#hasConnected) this.#refresh();
    else void Promise.all([this.#listSessions(), this.#subscribe()]);
    this.#hasConnected = true;
    void this.#deliver();
  }

  async #subscribe(): Promise<void> {
    const subscription = this.#subscription;
    const session = this.#state.open;
    if (session === undefined) return;
    try {
      if (!this.#state.timeline.loaded || this.#isStale) {
        const page = await this.#fetchSnapshot(session);
        if (subscription !== this.#subscription) return;
        const { timeline } = this.#state;
        const held = this.#isStale ? { ...UNLOADED, browsing: timeline.browsing } : timeline;
        this.#isStale = false;
        this.#update({ timeline: withSnapshot(held, page), problem: undefined });
      }
      if (subscription === this.#subscription)
        await this.request('subscribe', { session, after: this.#state.timeline.seq });
    } catch (error) {
      if (subscription !== this.#subscription || hasCode(error, 'no_daemon')) return;
      this.#update({ timeline: UNLOADED, problem: messageOf(error) });
    }
  }

  /** Fetches the newest page. If the user has scrolled up, also fetches back to the oldest loaded entry. */
  async #fetchSnapshot(session: string): Promise<HistoryPage> {
    let page = await this.request('history', { session, limit: PAGE_ENTRIES });
    for (;;) {
      const { browsing, entries, generation } = this.#state.timeline;
      const [oldestHeld = Infinity, before = 0] = [entries[0]?.seq, page.entries[0]?.seq];
      if (!browsing || !page.more || page.generation !== generation || before <= oldestHeld) return page;
      const older = await this.request('history', { session, before, limit: LIMITS.historyPage });
      if (older.generation !== generation) return page;
      const wanted = older.entries.filter(({ seq }) => seq >= oldestHeld);
      const more = older.more || wanted.length < older.entries.length;
      if (wanted.length === 0) return page;
      page = { ...page, entries: [...wanted, ...page.entries], more };
    }
  }

  async #listSessions(): Promise<void> {
    const events: SessionEvent[] = (this.#eventsWhileListing = []);
    try {
      const [, { sessions }] = await Promise.all([
        this.request('subscribe', { records: true }),
        this.request('session.list', {}),
      ]);
      this.#update({ sessions: events.reduce(withRecord, byActivity(sessions)) });
    } catch (error) {
      // A key that is limited to one session is not allowed to list sessions.
      if (!hasCode(error, 'no_daemon')) this.#update({ sessions: [] });
    } finally {
      if (this.#eventsWhileListing === events) this.#eventsWhileListing = undefined;
    }
  }

  async #fetchOlder(limit: number): Promise<void> {
    const subscription = this.#subscription;
    const { open: session, timeline } = this.#state;
    const before = timeline.entries[0]?.seq;
    if (session === undefined || before === undefined || !timeline.more) return;
    this.browse(true);
    const page = await this.request('history', { session, before, limit });
    if (subscription === this.#subscription) this.#update({ timeline: withOlder(this.#state.timeline, before, page) });
  }

  #update(changes: Partial<ChatState>): void {
    if (Object.entries(changes).every(([name, value]) => this.#state[name as keyof ChatState] === value)) return;
    const next = { ...this.#state, ...changes };
    this.#state = { ...next, outbox: withoutDelivered(next.outbox, next.open, next.timeline) };
    this.#options.onChange(this.#state);
  }
}
