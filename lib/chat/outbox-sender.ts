import { hasCode, messageOf } from '../protocol/errors.js';
import { LIMITS } from '../protocol/limits.js';
import type { Environment } from '../protocol/sessions.js';
import type { Link } from './link.js';
import type { Outcome, Outgoing } from './outbox.js';

interface Sender {
  next(): Outgoing | undefined;
  /** An empty outcome says that the connection was lost, and the message is still to be sent. */
  report(id: string, outcome: Outcome): void;
}

/** Takes an outbox to the daemon, one message at a time, so that they are saved in the order in which they were typed. */
export class OutboxSender {
  readonly #link: Link;
  readonly #env: Environment | undefined;
  readonly #sender: Sender;
  #underWay = false;

  constructor(link: Link, env: Environment | undefined, sender: Sender) {
    this.#link = link;
    this.#env = env;
    this.#sender = sender;
  }

  /** Call it whenever there is a new message or a new connection. */
  async deliver(): Promise<void> {
    if (this.#underWay) return;
    this.#underWay = true;
    for (let row; this.#link.online && (row = this.#sender.next());) this.#sender.report(row.id, await this.#post(row));
    this.#underWay = false;
  }

  async #post({ id, session, text, attachments }: Outgoing): Promise<Outcome> {
    // The daemon would drop the connection for a frame far past its limit, and the retries would never end.
    if (text.length > LIMITS.messageBytes) return { error: 'The message is too long; attach the text as a file.' };
    const fileRefs = attachments.map(({ path }) => ({ path }));
    const params = { session, id, text, fileRefs, steer: true, env: this.#env };
    try {
      return { saved: (await this.#link.request('message.send', params)).message.seq };
    } catch (error) {
      return hasCode(error, 'no_daemon') ? {} : { error: messageOf(error) };
    }
  }
}
