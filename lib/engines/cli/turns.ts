import { UNREPORTED_USAGE } from '../../protocol/events.js';
import { asObject } from '../../protocol/json.js';
import type { Permissions } from '../../protocol/sessions.js';
import type { Answer, Emit, EngineEvent, Input, Outcome } from '../engine.js';
import type { Dialogue, OpenDialogue, Wire } from './dialogue.js';
import { Prompts } from './prompts.js';

/** Gives a driver one turn at a time, and makes sure that each turn ends exactly once. */
export class Turns {
  readonly #emit: Emit;
  readonly #prompts: Prompts;
  readonly #dialogue: Dialogue;
  /** A request waits here if the agent has just started a turn by itself. */
  readonly #waiting: (() => void)[] = [];
  #running = false;
  #background = false;
  #model = '';
  #final: Outcome | undefined;

  constructor(open: OpenDialogue, permissions: Permissions, wire: Omit<Wire, 'prompts'>) {
    this.#emit = wire.emit;
    this.#prompts = new Prompts(permissions, wire.emit);
    this.#dialogue = open({ ...wire, prompts: this.#prompts, emit: (event) => this.#pass(event) });
  }

  /** Whether the agent has work that would continue after its input is closed. */
  get busy(): boolean {
    return this.#running || this.#background;
  }

  receive(record: unknown): void {
    if (!this.#final) this.#dialogue.receive(asObject(record));
    this.#advance();
  }

  send(input: Input): void {
    this.#request(() => this.#dialogue.send(input));
  }

  compact(focus: string | undefined): void {
    this.#request(() => this.#dialogue.compact(focus));
  }

  steer(input: Input): void {
    if (this.#running && this.#waiting.length === 0) this.#dialogue.steer(input);
  }

  answer(approval: string, answer: Answer): void {
    this.#prompts.answer(approval, answer);
  }

  interrupt(): void {
    this.#waiting.fill(() => this.#endTurn({ state: 'stopped' }));
    if (this.#running) this.#dialogue.interrupt();
    this.#advance();
  }

  /** Call this when the process has exited. */
  end(outcome: Outcome): void {
    this.#final = outcome;
    this.#prompts.withdraw(() => true);
    if (this.#running) this.#endTurn(outcome);
    this.#advance();
    this.#pass({ type: 'background', active: false });
    this.#emit({ type: 'exited' });
  }

  #request(start: () => void): void {
    this.#waiting.push(start);
    this.#advance();
  }

  #advance(): void {
    while (!this.#running && this.#waiting.length > 0) {
      const start = this.#waiting.shift()!;
      this.#running = true;
      if (this.#final) this.#endTurn(this.#final);
      else start();
    }
  }

  #endTurn(outcome: Outcome): void {
    this.#pass({ type: 'turn_ended', outcome, usage: UNREPORTED_USAGE });
  }

  #pass(event: EngineEvent): void {
    if (event.type === 'background') {
      if (event.active === this.#background) return;
      this.#background = event.active;
    }
    if (event.type === 'model') {
      if (event.name === this.#model) return;
      this.#model = event.name;
    }
    if (event.type === 'turn_started' || event.type === 'turn_ended') this.#running = event.type === 'turn_started';
    this.#emit(event);
  }
}
