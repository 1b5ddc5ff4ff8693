import { randomUUID } from 'node:crypto';
import { messageOf } from '../../protocol/errors.js';
import type { Message } from '../../protocol/events.js';
import type { Environment } from '../../protocol/sessions.js';
import type { SessionRecord } from '../../store/session-record.js';
import type { Agent } from '../launch/agent.js';
import { deliver } from './deliver.js';
import type { Listener } from '../launch/engine-run.js';
import { RANK, type Lock } from '../lock.js';
import type { Services } from '../services.js';
import { markTranscriptRead } from '../terminal/import.js';
import { Turn, type TurnIdentity } from './turn.js';

interface TurnRequest {
  message: Message & { turn: string };
  env: Environment | undefined;
  steer: boolean;
  /** The chat has just looked at what a terminal did, and need not again if the turn starts at once. */
  fresh: boolean;
}

interface QueueOwner {
  readonly id: string;
  readonly services: Services;
  readonly lock: Lock;
  readonly agent: Agent;
  onTurnEnding(): void;
  beforeTurn(): Promise<void>;
  afterTurn(env: Environment | undefined): Promise<void>;
}

/**
 * A session's turns. A steer is a queued turn like any other until the vendor has taken it into the running one,
 * so that no stop, crash or bad timing can lose it.
 */
export class TurnQueue {
  readonly #owner: QueueOwner;
  readonly #waiting = new Map<string, TurnRequest & { offered?: boolean; held?: boolean }>();
  readonly #running = new Set<Turn>();

  constructor(owner: QueueOwner) {
    this.#owner = owner;
  }

  get waitingCount(): number {
    return this.#waiting.size;
  }

  /** More than one only while a turn that the vendor started delays a requested one. */
  get running(): Turn[] {
    return [...this.#running];
  }

  /** The turn is already saved as queued. */
  add(request: TurnRequest): void {
    const { turn } = request.message;
    this.#waiting.set(turn, request);
    this.#offerSteers();
    const rank = request.steer && this.#running.size > 0 ? RANK.steer : RANK.queued;
    const waited = !request.fresh || !this.#owner.lock.free;
    this.#owner.lock.hold(() => this.#run(turn, waited), rank).catch(this.#log);
  }

  /** Takes a turn out of the queue, if it is still there. */
  withdraw(id: string): Message | undefined {
    const request = this.#waiting.get(id);
    this.#waiting.delete(id);
    return request?.message;
  }

  /** Keeps the waiting steers from starting turns of their own, and returns their ids. The caller withdraws them. */
  holdSteers(): string[] {
    const steers = [...this.#waiting].filter(([, { steer }]) => steer);
    for (const [, request] of steers) request.held = true;
    return steers.map(([id]) => id);
  }

  /** True if only stopping what runs can keep this turn from the agent. */
  isWithAgent(id: string): boolean {
    return this.#waiting.get(id)?.offered === true || this.running.some((turn) => turn.includes(id));
  }

  /** The turns stay queued in the store. */
  abandon(): void {
    this.#waiting.clear();
  }

  /** Records a turn that the vendor has started by itself, in the generation of its process. */
  adopt(session: SessionRecord): Listener {
    const turn = this.#open(session, { id: randomUUID() });
    void turn.begin();
    this.#owner.lock.hold(() => this.#settle(turn), RANK.vendorTurn).catch(this.#log);
    return (event) => turn.hear(event);
  }

  async #run(id: string, waited: boolean): Promise<void> {
    const { services, agent, id: sessionId } = this.#owner;
    const { journal } = services.store;
    const request = this.#waiting.get(id);
    if (!request) return;
    // A vendor that was offered this steer may be at work on it already, which is not a terminal's doing.
    if (waited && !request.offered && this.#running.size === 0) await this.#owner.beforeTurn();

    const identity = request.held ? undefined : this.#claim(id);
    const stored = journal.sessions.get(sessionId);
    if (!identity || !stored?.open.has(id)) return;
    const turn = this.#open(stored.record, identity);
    try {
      if (await turn.begin()) await deliver(agent, turn, { ...request, waited, onSent: () => this.#offerSteers() });
      else turn.end({ state: 'stopped' });
    } catch (error) {
      turn.end({ state: 'failed', error: messageOf(error) });
    }
    await this.#settle(turn);
    if (!turn.signal.aborted) await this.#owner.afterTurn(request.env);
  }

  #claim(id: string): TurnIdentity | undefined {
    const message = this.withdraw(id);
    return message && { id, message: message.id };
  }

  async #settle(turn: Turn): Promise<void> {
    const { services, agent } = this.#owner;
    const { state, hadConversation } = await turn.ended;
    if (hadConversation) await markTranscriptRead(services, turn.session);
    // The next try may come with a login or a key that this process was started without.
    if (state === 'failed' && this.#running.size === 0 && !agent.hasBackgroundWork) await agent.close();
  }

  #open(session: SessionRecord, identity: TurnIdentity): Turn {
    const turn = new Turn(this.#owner.services, session, identity, {
      claimSteer: (id) => this.#claim(id),
      onEnding: (ending) => {
        this.#running.delete(ending);
        this.#owner.onTurnEnding();
      },
    });
    this.#running.add(turn);
    return turn;
  }

  #offerSteers(): void {
    for (const [id, request] of this.#waiting) {
      if (request.steer && !request.held)
        request.offered ||= this.#owner.agent.steer({ id, text: request.message.text });
    }
  }

  readonly #log = (error: unknown): void => this.#owner.services.log(`session ${this.#owner.id}: ${messageOf(error)}`);
}
