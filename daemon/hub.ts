import { isFinal, type SessionEvent } from '../lib/protocol/events.js';
import { encodeFrame } from '../lib/protocol/frames.js';
import type { HistoryPage, Params } from '../lib/protocol/methods.js';
import { scrubEvent } from '../lib/secrets/scrub-event.js';
import { ScrubStream } from '../lib/secrets/stream.js';
import type { Vault } from '../lib/secrets/vault.js';
import type { Store } from '../lib/store/store.js';
import type { FrameWriter } from './frame-writer.js';

/** A topic is a session's id or one of these two. */
const EVERYTHING = '*';
const RECORDS = 'records';

/** Sends each event to its subscribers once, scrubbed, and in the order of the commits. */
export class Hub {
  readonly #store: Store;
  readonly #vault: Vault;
  /** For each topic, its subscribers and whether each wants steps. */
  readonly #subscribers = new Map<string, Map<FrameWriter, boolean>>();
  readonly #topics = new WeakMap<FrameWriter, Set<string>>();
  /** The reply that is being written in each session, for clients that subscribe in the middle of it. */
  readonly #replies = new Map<string, NonNullable<HistoryPage['live']>>();

  constructor(store: Store, vault: Vault) {
    this.#store = store;
    this.#vault = vault;
  }

  currentReply(session: string): HistoryPage['live'] {
    const reply = this.#replies.get(session);
    return reply && { ...reply, text: this.#vault.certainScrubber.scrub(reply.text) };
  }

  publish(unscrubbed: SessionEvent): void {
    const event = this.#scrub(unscrubbed);
    this.#trackReply(event);
    const topics = [
      event.session,
      EVERYTHING,
      ...(event.type === 'session' || event.type === 'removed' ? [RECORDS] : []),
    ];
    const requiresStepsOption = event.type === 'step' || event.type === 'changes';
    const writers = new Set<FrameWriter>();
    for (const topic of topics) {
      for (const [writer, steps] of this.#subscribers.get(topic) ?? [])
        if (steps || !requiresStepsOption) writers.add(writer);
    }
    if (writers.size === 0) return;
    const line = encodeFrame({ event });
    for (const writer of writers) writer.push(line);
  }

  /** Call this once a secret is stored. It masks the live text again, and tells clients to reload what they hold. */
  announceStale(): void {
    for (const [session, { turn, text, activity }] of this.#replies) {
      this.publish({ type: 'delta', session, turn, text, reset: true });
      this.publish({ type: 'activity', session, turn, text: this.#withoutCutSecret(activity) });
    }
    const writers = new Set([...this.#subscribers.values()].flatMap((topic) => [...topic.keys()]));
    const line = this.#encode({ type: 'stale', session: '' });
    for (const writer of writers) writer.push(line);
  }

  /** `session` is a full id. Returns the `seq` that the subscriber has reached. */
  async subscribe(
    writer: FrameWriter,
    { session, after, records, follow = true, steps = false }: Params<'subscribe'>,
  ): Promise<number> {
    const topic = records ? RECORDS : (session ?? EVERYTHING);
    if (follow) this.unsubscribe(writer, topic);
    // Nothing is awaited between reading the last page and joining the topic, so no commit can be missed.
    for (let cursor = records ? undefined : after; cursor !== undefined && !writer.closed.aborted;) {
      const { events, more } = await this.#store.events.replay(session, cursor, steps);
      for (const event of events) writer.send(this.#encode(event));
      cursor = more ? events.at(-1)!.seq : undefined;
      if (more) await writer.drained();
    }
    if (follow && !writer.closed.aborted) this.#join(writer, topic, steps);
    return this.#store.journal.seq;
  }

  unsubscribe(writer: FrameWriter, topic: string = EVERYTHING): void {
    const writers = this.#subscribers.get(topic);
    writers?.delete(writer);
    if (writers?.size === 0) this.#subscribers.delete(topic);
  }

  #join(writer: FrameWriter, topic: string, steps: boolean): void {
    this.#subscribers.set(topic, (this.#subscribers.get(topic) ?? new Map<FrameWriter, boolean>()).set(writer, steps));
    const topics = this.#topics.get(writer) ?? new Set<string>();
    if (topics.size === 0)
      writer.closed.addEventListener('abort', () => topics.forEach((left) => this.unsubscribe(writer, left)));
    this.#topics.set(writer, topics.add(topic));

    const reply = this.#replies.get(topic);
    if (!reply) return;
    const { turn, text, activity } = reply;
    writer.send(this.#encode({ type: 'delta', session: topic, turn, text, reset: true }));
    writer.send(this.#encode({ type: 'activity', session: topic, turn, text: activity }));
  }

  #encode(event: SessionEvent): string {
    return encodeFrame({ event: this.#scrub(event) });
  }

  /**
   * Events are scrubbed again because a secret may have been stored since. A session's record is scrubbed by
   * `viewSession`.
   */
  #scrub(event: SessionEvent): SessionEvent {
    return event.type === 'session' ? event : scrubEvent(this.#vault.certainScrubber, event);
  }

  /** A long activity line is shortened, and the cut may have left the first part of a secret. */
  #withoutCutSecret(line: string): string {
    return line.endsWith('…') ? `${new ScrubStream(this.#vault.certainScrubber).push(line.slice(0, -1))}…` : line;
  }

  #trackReply(event: SessionEvent): void {
    const reply = this.#replies.get(event.session);
    if (event.type === 'turn' && event.into === undefined) {
      if (event.state === 'running') this.#replies.set(event.session, { turn: event.id, text: '', activity: '' });
      else if (isFinal(event.state) && reply?.turn === event.id) this.#replies.delete(event.session);
    }
    if (!reply) return;
    if (event.type === 'delta') reply.text = event.reset ? event.text : reply.text + event.text;
    else if (event.type === 'activity') reply.activity = event.text;
    else if (event.type === 'message' && event.role === 'assistant') reply.text = '';
  }
}
