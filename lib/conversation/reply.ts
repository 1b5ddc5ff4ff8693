import { randomUUID } from 'node:crypto';
import type { EventOf } from '../engines/engine.js';
import type { Message, PassingEvent } from '../protocol/events.js';
import { oneLine } from '../protocol/plain-text.js';
import { ScrubStream } from '../secrets/stream.js';
import type { Scribe } from './scribe.js';

const ACTIVITY_CHARACTERS = 200;

/** A turn's public text. Each block is held until later work shows that it was not the last word. */
export class Reply {
  readonly #scribe: Scribe;
  readonly #turn: string;
  readonly #signal: AbortSignal;
  #held: string | undefined;
  #stream: ScrubStream | undefined;
  /** Passing events wait for this, so that none overtakes a message saved before it. */
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(scribe: Scribe, turn: string, signal: AbortSignal) {
    this.#scribe = scribe;
    this.#turn = turn;
    this.#signal = signal;
  }

  addDelta({ text, reset }: EventOf<'delta'>): void {
    if (reset) this.#showHeld();
    const gap = !this.#stream && this.#held !== undefined && text !== '' ? '\n\n' : '';
    if (text !== '') this.#stream ??= new ScrubStream(this.#scribe.services.vault.scrubber);
    const safe = gap + (this.#stream?.push(text) ?? '');
    if (safe !== '') this.#pass({ type: 'delta', session: this.#scribe.session, turn: this.#turn, text: safe });
  }

  addText({ text, continues, interim }: EventOf<'text'>): void {
    if (text.trim() === '') return;
    if (!continues) this.release();
    this.#held = (this.#held ?? '') + text;
    if (interim) this.release();
    else this.#showHeld();
  }

  showActivity(activity: string): void {
    const text = oneLine(this.#scribe.services.vault.scrubber.scrub(activity), ACTIVITY_CHARACTERS);
    this.#pass({ type: 'activity', session: this.#scribe.session, turn: this.#turn, text });
  }

  /** Saves the held text as progress. */
  release(): void {
    const held = this.take();
    if (held) void this.#save({ ...held, progress: true });
  }

  /** A status update comes after whatever the agent said before it. */
  post(status: Message): Promise<unknown> {
    this.release();
    return this.#save({ ...status, turn: this.#turn });
  }

  /** The id is oct's own: some providers number their messages from 1 in every reply. */
  take(): Message | undefined {
    const text = this.#held;
    this.#held = this.#stream = undefined;
    if (text === undefined) return undefined;
    return { type: 'message', id: randomUUID(), role: 'assistant', text, turn: this.#turn };
  }

  #save(progress: Message): Promise<unknown> {
    this.#lastWrite = this.#scribe.write([progress]);
    // Two writes may share a commit, and then the text shown between them comes after both.
    this.#showHeld();
    return this.#lastWrite;
  }

  #showHeld(): void {
    this.#stream = undefined;
    const text = this.#scribe.services.vault.scrubber.scrub(this.#held ?? '');
    this.#pass({ type: 'delta', session: this.#scribe.session, turn: this.#turn, text, reset: true });
  }

  #pass(event: PassingEvent): void {
    void this.#lastWrite.then(() => this.#signal.aborted || this.#scribe.services.publish(event));
  }
}
