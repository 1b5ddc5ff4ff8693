import { isFinal, type SessionEvent } from '../lib/protocol/events.js';
import { encodeFrame } from '../lib/protocol/frames.js';
import type { HistoryPage, Params } from '../lib/protocol/methods.js';
import { scrubEvent } from '../lib/secrets/scrub-event.js';
import { ScrubStream } from '../lib/secrets/stream.js';
import type { Vault } from '../lib/secrets/vault.js';
import type { Store } from '../lib/store/store.js';
import type { Peer } from './peer.js';

/** Topics beside a session's id. */
const EVERYTHING = '*';
const RECORDS = 'records';

/** Fan-out: every subscriber gets every event once, scrubbed, in the order of the commits. */
export class Hub {
  readonly #store: Store;
  readonly #vault: Vault;
  readonly #subscribers = new Map<string, Set<Peer>>();
  readonly #topics = new WeakMap<Peer, Set<string>>();
  /** The reply being written in each session, for those who join in the middle. */
  readonly #live = new Map<string, NonNullable<HistoryPage['live']>>();

  constructor(store: Store, vault: Vault) {
    this.#store = store;
    this.#vault = vault;
  }

  live(session: string): HistoryPage['live'] {
    const live = this.#live.get(session);
    return live && { ...live, text: this.#vault.certainScrubber.scrub(live.text) };
  }

  publish(unscrubbed: SessionEvent): void {
    const event = this.#scrub(unscrubbed);
    this.#trackLive(event);
    const topics = [
      event.session,
      EVERYTHING,
      ...(event.type === 'session' || event.type === 'removed' ? [RECORDS] : []),
    ];
    const peers = new Set(topics.flatMap((topic) => [...(this.#subscribers.get(topic) ?? [])]));
    if (peers.size === 0) return;
    const line = encodeFrame({ event });
    for (const peer of peers) peer.push(line);
  }

  /** Call this once a secret is stored. It masks the live text again, and tells clients to reload what they hold. */
  announceStale(): void {
    for (const [session, { turn, text, activity }] of this.#live) {
      this.publish({ type: 'delta', session, turn, text, reset: true });
      this.publish({ type: 'activity', session, turn, text: this.#withoutCutSecret(activity) });
    }
    const peers = new Set([...this.#subscribers.values()].flatMap((topic) => [...topic]));
    const line = this.#encode({ type: 'stale', session: '' });
    for (const peer of peers) peer.push(line);
  }

  /** `session` is a full id. Returns the `seq` that the subscriber has reached. */
  async subscribe(peer: Peer, { session, after, records, follow = true }: Params<'subscribe'>): Promise<number> {
    const topic = records ? RECORDS : (session ?? EVERYTHING);
    if (follow) this.unsubscribe(peer, topic);
    // No commit can come between the last page and the joining below, since nothing here waits in between.
    for (let cursor = records ? undefined : after; cursor !== undefined && !peer.closed.aborted;) {
      const { events, more } = await this.#store.events.replay(session, cursor);
      for (const event of events) peer.send(this.#encode(event));
      cursor = more ? events.at(-1)!.seq : undefined;
      if (more) await peer.drained();
    }
    if (follow && !peer.closed.aborted) this.#join(peer, topic);
    return this.#store.journal.seq;
  }

  unsubscribe(peer: Peer, topic: string = EVERYTHING): void {
    const peers = this.#subscribers.get(topic);
    peers?.delete(peer);
    if (peers?.size === 0) this.#subscribers.delete(topic);
  }

  #join(peer: Peer, topic: string): void {
    this.#subscribers.set(topic, (this.#subscribers.get(topic) ?? new Set<Peer>()).add(peer));
    const topics = this.#topics.get(peer) ?? new Set<string>();
    if (topics.size === 0)
      peer.closed.addEventListener('abort', () => topics.forEach((left) => this.unsubscribe(peer, left)));
    this.#topics.set(peer, topics.add(topic));

    const live = this.#live.get(topic);
    if (!live) return;
    const { turn, text, activity } = live;
    peer.send(this.#encode({ type: 'delta', session: topic, turn, text, reset: true }));
    peer.send(this.#encode({ type: 'activity', session: topic, turn, text: activity }));
  }

  #encode(event: SessionEvent): string {
    return encodeFrame({ event: this.#scrub(event) });
  }

  /** An event may be older than a secret. A session's record is not: it is scrubbed each time that it is viewed. */
  #scrub(event: SessionEvent): SessionEvent {
    return event.type === 'session' ? event : scrubEvent(this.#vault.certainScrubber, event);
  }

  /** A long activity line is shortened, and the cut may have left the first part of a secret. */
  #withoutCutSecret(line: string): string {
    return line.endsWith('…') ? `${new ScrubStream(this.#vault.certainScrubber).push(line.slice(0, -1))}…` : line;
  }

  #trackLive(event: SessionEvent): void {
    const live = this.#live.get(event.session);
    if (event.type === 'turn' && event.into === undefined) {
      if (event.state === 'running') this.#live.set(event.session, { turn: event.id, text: '', activity: '' });
      else if (isFinal(event.state) && live?.turn === event.id) this.#live.delete(event.session);
    }
    if (!live) return;
    if (event.type === 'delta') live.text = event.reset ? event.text : live.text + event.text;
    else if (event.type === 'activity') live.activity = event.text;
    else if (event.type === 'message' && event.role === 'assistant') live.text = '';
  }
}
