import { Channel } from '../../lib/protocol/channel.js';
import { isChatEntry, type ChatEntry, type EventBody, type Saved } from '../../lib/protocol/events.js';

/** A daemon and its network, moved one step at a time by a test, so that any order of arrival can be tried. */
export class SimulatedDaemon {
  readonly log: Saved[] = [];
  /** The reason for which messages are refused, if they are. */
  refusal: string | undefined;
  #channel: Channel | undefined;
  #requests: any[] = [];
  #frames: object[] = [];
  #lateReplies: object[] = [];
  #followed = new Set<string>();
  readonly #pageSize: number;

  constructor(pageSize = 3) {
    this.#pageSize = pageSize;
  }

  connect = async () => {
    this.#channel = new Channel({ write: (line) => this.#requests.push(JSON.parse(line)), close: () => this.drop() });
    return this.#channel;
  };

  get connected() {
    return this.#channel !== undefined;
  }

  get quiet() {
    return this.#requests.length + this.#frames.length + this.#lateReplies.length === 0;
  }

  drop() {
    this.#channel?.end();
    this.#channel = undefined;
    [this.#requests, this.#frames, this.#lateReplies] = [[], [], []];
    this.#followed.clear();
  }

  save(session: string, body: EventBody) {
    const event = { ...body, session, seq: this.log.length + 1, time: '2026-01-01T00:00:00.000Z' };
    this.log.push(event);
    if (this.#followed.has(session)) this.#frames.push({ event });
    return event;
  }

  clear(session: string) {
    this.save(session, { type: 'cleared', generation: this.#generation(session) + 1 });
  }

  /** What the chat of `session` held after the event `seq`. */
  entries(session: string, seq = this.log.length) {
    const events = this.log.slice(0, seq).filter((event) => event.session === session);
    return events.slice(events.findLastIndex(({ type }) => type === 'cleared') + 1).filter(isChatEntry) as ChatEntry[];
  }

  /** Carries out the next request. A `late` reply is overtaken by all else until `release`. */
  serve(late = false) {
    const { id, method, params } = this.#requests.shift() ?? {};
    if (id === undefined) return;
    const refused = method === 'message.send' && this.refusal;
    const reply = refused ? { error: { code: 'invalid', message: refused } } : { result: this.#run(method, params) };
    (late ? this.#lateReplies : this.#frames).push({ id, ...reply });
  }

  release() {
    this.#frames.push(...this.#lateReplies.splice(-1));
  }

  deliver() {
    const frame = this.#frames.shift();
    if (frame) this.#channel?.receive(JSON.stringify(frame));
  }

  #run(method: string, { session, id, text, before = Infinity, after }: any) {
    switch (method) {
      case 'session.list':
        return { sessions: [] };
      case 'message.send': {
        const known = this.log.find((event) => event.type === 'message' && event.id === id);
        return { message: known ?? this.save(session, { type: 'message', role: 'user', id, text }) };
      }
      case 'history': {
        const later = this.entries(session).filter(({ seq }) => seq > after);
        const earlier = this.entries(session).filter(({ seq }) => seq < before);
        const page =
          after === undefined
            ? { entries: earlier.slice(-this.#pageSize), more: earlier.length > this.#pageSize }
            : { entries: later.slice(0, this.#pageSize), more: later.length > this.#pageSize };
        return { ...page, seq: this.log.length, generation: this.#generation(session), turns: [], approvals: [] };
      }
      case 'subscribe':
        this.#followed.add(session);
        for (const event of this.log.slice(after)) if (event.session === session) this.#frames.push({ event });
        return { seq: this.log.length };
      case 'unsubscribe':
        this.#followed.delete(session);
        return {};
      default:
        return {};
    }
  }

  #generation(session: string) {
    return this.log.filter((event) => event.session === session && event.type === 'cleared').length;
  }
}
