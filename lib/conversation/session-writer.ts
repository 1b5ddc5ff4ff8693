import { messageOf } from '../protocol/errors.js';
import type { Saved } from '../protocol/events.js';
import { scrubEvent } from '../secrets/scrub-event.js';
import type { Change, NewEvent } from '../store/journal.js';
import type { SessionRecord } from '../store/session-record.js';
import type { Services } from './services.js';

/**
 * Writes for work that began in one generation. Once that has passed, its writes are dropped. They never fail:
 * what an agent has said cannot be asked for again, so they wait until the disk takes them. One that can never be
 * saved is logged and dropped.
 */
export class SessionWriter {
  readonly services: Services;
  readonly session: string;
  readonly generation: number;
  readonly #turn: string;

  constructor(services: Services, { id, generation }: SessionRecord, turn = '') {
    this.services = services;
    this.session = id;
    this.generation = generation;
    this.#turn = turn;
  }

  write(events: NewEvent[], update?: Change['update']): Promise<Saved[]> {
    const { services, session, generation } = this;
    return services.store.journal
      .commit({
        session,
        generation,
        events: events.map((event) => scrubEvent(services.vault.certainScrubber, event)),
        update,
        onStall: (text) => services.publish({ type: 'activity', session, turn: this.#turn, text, stalled: true }),
      })
      .catch((error: unknown) => {
        services.log(`session ${session}: a write failed: ${messageOf(error)}`);
        return [];
      });
  }
}
