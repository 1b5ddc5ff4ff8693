import { randomUUID } from 'node:crypto';
import { asList, asObject, asString, type Json } from '../../../protocol/json.js';
import type { Input, Outcome } from '../../../engines/engine.js';
import { failure, type Wire } from '../../../engines/cli/dialogue.js';
import { Narrator } from './narrator.js';
import { hookReason, isByHook, readOutcome, readUsage } from './results.js';

/** One turn of oct's. It spans several of the CLI's when a message reaches it just too late for the running one. */
export class ClaudeTurn {
  readonly narrator: Narrator;
  /** Present when the turn is a compaction. */
  compaction: { done: boolean } | undefined;
  /** The outcome, once oct has interrupted it. */
  verdict: Outcome | undefined;
  /** Whether the CLI has a turn of its own under way. */
  underWay = false;

  readonly #wire: Wire;
  readonly #results: Json[] = [];
  readonly #steers: Input[] = [];
  /** Ids of the inputs that are written and not yet taken up, by the uuid that they went under. */
  readonly #written = new Map<string, string>();
  /** The same for those that are taken up, which a hook may yet turn away. */
  readonly #taken = new Map<unknown, string>();
  #ownMessage: string | undefined;

  constructor(wire: Wire) {
    this.#wire = wire;
    this.narrator = new Narrator(wire.emit);
  }

  get awaitsInput(): boolean {
    return this.#written.size > 0;
  }

  /** The CLI passes over a uuid that it has met before, even one that it dropped unread, so each is new. */
  write({ id, text }: Input): void {
    const uuid = randomUUID();
    this.#ownMessage ??= uuid;
    this.#written.set(uuid, id);
    this.#wire.write({ type: 'user', uuid, client_composed: true, message: { role: 'user', content: text } });
  }

  steer(input: Input): void {
    this.#steers.push(input);
    this.offerSteers();
  }

  /** A steer rides with a tool's result. Written at another time, it would start a turn that oct did not choose. */
  offerSteers(): void {
    if (this.narrator.awaitsTool && !this.verdict) for (const input of this.#steers.splice(0)) this.write(input);
  }

  lifecycle(uuid: string, state: unknown, reported = true): void {
    const id = this.#written.get(uuid);
    if (id === undefined || state === 'queued') return;
    this.#written.delete(uuid);
    if (state !== 'started') return;
    this.underWay = true;
    this.#taken.set(uuid, id);
    this.#wire.emit({ type: 'input_seen', id });
    // Steers that waited together may be saved as one record, so only the turn's own message has a receipt.
    if (uuid === this.#ownMessage && reported) this.#wire.emit({ type: 'receipt', id: uuid });
  }

  /** For a CLI that does not say what became of each message. */
  assumeSeen(): void {
    for (const uuid of this.#written.keys()) this.lifecycle(uuid, 'started', false);
  }

  /** A notice names no message: it follows the one that it is about. */
  addNotice({ prompt_submit_outcome: outcome, content }: Json): void {
    if (isByHook(outcome)) this.#block([...this.#taken.keys()].at(-1), content, asObject(outcome).prompt_kept);
  }

  addResult(result: Json): void {
    // Messages that waited together are judged as one.
    if (isByHook(result.prompt_ending) && !result.num_turns) {
      for (const uuid of asList(result.user_message_uuids)) this.#block(uuid, result.result, false);
    }
    this.#results.push(result);
    this.underWay = false;
    if (!this.compaction && readOutcome(result).state === 'done') this.narrator.result(asString(result.result));
  }

  end(): void {
    this.narrator.dropPartial();
    this.#wire.emit({ type: 'turn_ended', outcome: this.#outcome(), usage: readUsage(this.#results) });
  }

  #block(uuid: unknown, notice: unknown, kept: unknown): void {
    const id = this.#taken.get(uuid);
    if (id === undefined) return;
    this.#taken.delete(uuid);
    this.#wire.emit({ type: 'input_blocked', id, reason: hookReason(notice), ...(kept === true && { kept }) });
  }

  #outcome(): Outcome {
    if (this.compaction?.done) return { state: 'done' };
    // A late steer that a hook turned away takes nothing from the answer before it.
    const result = this.#results.findLast(({ prompt_ending: ending }) => !isByHook(ending)) ?? this.#results.at(-1);
    if (!result) return this.verdict ?? failure('Claude Code dropped the message unread; send it again.');
    const outcome = readOutcome(result);
    if (outcome.state !== 'done') return this.verdict ?? outcome;
    if (!this.compaction) return outcome;
    // A failed compaction reports success, with the reason as its result.
    const reason = result.local_command ? asString(result.result) : '';
    return this.verdict ?? failure(reason || 'Claude Code did not compact this conversation.');
  }
}
