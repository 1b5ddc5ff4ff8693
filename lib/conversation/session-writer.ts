import { messageOf } from '../protocol/errors.js';
import type { Saved } from '../protocol/events.js';
import { scrubEvent } from '../secrets/scrub-event.js';
import type { Change, NewEvent } from '../store/journal.js';
import type { SessionRecord } from '../store/session-record.js';
import type { EventServices } from './services.js';

/**
 * Saves the events of one piece of work, such as a turn. If the session is cleared meanwhile, later writes are dropped.
 * A write never rejects, because an agent cannot be asked to repeat its output: on a full disk the write waits, and
 * after any other failure it is logged and dropped.
 */
export class SessionWriter {
  readonly session: string;
  readonly #services: EventServices;
  readonly #generation: number;
  readonly #turn: string;

  constructor(services: EventServices, { id, generation }: SessionRecord, turn = '') {
    this.session = id;
    this.#services = services;
    this.#generation = generation;
    this.#turn = turn;
  }

  /** The session's latest committed record, or undefined if the session has been removed. */
  get record(): SessionRecord | undefined {
    return this.#services.store.journal.sessions.get(this.session)?.record;
  }

  write(events: NewEvent[], update?: Change['update']): Promise<Saved[]> {
    const { store, vault, publish, log } = this.#services;
    const { session } = this;
    return store.journal
      .commit({
        session,
        generation: this.#generation,
        events: events.map((event) => scrubEvent(vault.certainScrubber, event)),
        update,
        onStall: (text) => publish({ type: 'activity', session, turn: this.#turn, text, stalled: true }),
      })
      .catch((error: unknown) => {
        log(`session ${session}: a write failed: ${messageOf(error)}`);
        return [];
      });
  }

  update(update: Change['update']): Promise<unknown> {
    return this.write([], update);
  }
}
