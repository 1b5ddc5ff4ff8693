import { randomUUID } from 'node:crypto';
import type { EventOf } from '../../engines/engine.js';
import type { Message, LiveEvent } from '../../protocol/events.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { Scrubber } from '../../secrets/scrubber.js';
import type { Services } from '../services.js';
import { LiveText } from './live-text.js';
import type { SessionWriter } from '../session-writer.js';

const ACTIVITY_CHARACTERS = 200;

/**
 * The text that the agent writes in one turn. The latest block is held back: it becomes a progress message if more work
 * follows, and the answer if the turn ends.
 */
export class Reply {
  readonly #services: Pick<Services, 'vault' | 'publish'>;
  readonly #writer: SessionWriter;
  readonly #turn: string;
  readonly #signal: AbortSignal;
  #held: string | undefined;
  #live: LiveText | undefined;
  /**
   * Text that the engine started and then discarded. It is saved only if the turn ends before the agent writes more.
   */
  #abandoned = '';
  /** Streamed events wait for this write, so that clients get them after the message that was saved before them. */
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(services: Pick<Services, 'vault' | 'publish'>, writer: SessionWriter, turn: string, signal: AbortSignal) {
    this.#services = services;
    this.#writer = writer;
    this.#turn = turn;
    this.#signal = signal;
  }

  addDelta({ text, reset }: EventOf<'delta'>): void {
    if (reset) {
      this.#abandoned = this.#live?.shown || this.#abandoned;
      this.#live = undefined;
      this.#showAll();
    }
    if (text === '') return;
    const gap = !this.#live && this.#held !== undefined ? '\n\n' : '';
    const gained = (this.#live ??= new LiveText()).add(text, this.#scrubber);
    if (gained === undefined) this.#showAll();
    else if (gap + gained !== '')
      this.#publish({ type: 'delta', session: this.#writer.session, turn: this.#turn, text: gap + gained });
  }

  addText({ text, continues, interim }: EventOf<'text'>): void {
    if (text.trim() === '') return;
    this.#live = undefined;
    this.#abandoned = '';
    if (!continues) this.release();
    this.#held = (this.#held ?? '') + text;
    if (interim) this.release();
    else this.#showAll();
  }

  showActivity(activity: string): void {
    const text = oneLine(this.#scrubber.scrub(activity), ACTIVITY_CHARACTERS);
    this.#publish({ type: 'activity', session: this.#writer.session, turn: this.#turn, text });
  }

  /** Saves the held text as progress. */
  release(): void {
    this.#abandoned = '';
    const held = this.take();
    if (held) void this.#save({ ...held, progress: true });
  }

  /** Saves a status update, after any text that the agent wrote before it. */
  post(status: Message): Promise<unknown> {
    this.release();
    return this.#save({ ...status, turn: this.#turn });
  }

  take(): Message | undefined {
    const text = this.#held;
    this.#held = undefined;
    return text === undefined ? undefined : this.#messageOf(text);
  }

  /** The block that the agent was writing when the turn ended. */
  unfinished(): Message | undefined {
    const text = this.#live?.shown || this.#abandoned;
    return text.trim() === '' ? undefined : { ...this.#messageOf(text), progress: true, cutShort: true };
  }

  get #scrubber(): Scrubber {
    return this.#services.vault.certainScrubber;
  }

  /** oct makes its own id, because some providers number their messages from 1 in every reply. */
  #messageOf(text: string): Message {
    return { type: 'message', id: randomUUID(), role: 'assistant', text, turn: this.#turn };
  }

  #save(progress: Message): Promise<unknown> {
    this.#lastWrite = this.#writer.write([progress]);
    // The whole live text is sent again, because a client clears it on a saved message and two messages may share a
    // commit.
    this.#showAll();
    return this.#lastWrite;
  }

  #showAll(): void {
    const held = this.#held && this.#scrubber.scrub(this.#held);
    const text = [held, this.#live?.shown].filter((part) => part !== undefined).join('\n\n');
    this.#publish({ type: 'delta', session: this.#writer.session, turn: this.#turn, text, reset: true });
  }

  #publish(event: LiveEvent): void {
    void this.#lastWrite.then(() => this.#signal.aborted || this.#services.publish(event));
  }
}
