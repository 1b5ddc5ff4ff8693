import { randomUUID } from 'node:crypto';
import type { Config } from '../config/config.js';
import { endDetached, listDetached } from '../engines/process/process-tree.js';
import { messageOf, OctError } from '../protocol/errors.js';
import type { ApprovalRequest, Message } from '../protocol/events.js';
import type { Params } from '../protocol/methods.js';
import type { DetachedProcess, Environment } from '../protocol/sessions.js';
import type { SessionRecord } from '../store/session-record.js';
import { Agent } from './launch/agent.js';
import { Approvals, type Question } from './turns/approvals.js';
import { endOpenWork } from './turns/endings.js';
import { Lock } from './lock.js';
import { SessionWriter } from './session-writer.js';
import type { Services } from './services.js';
import { importFromTerminal } from './terminal/import.js';
import { TurnQueue } from './turns/turn-queue.js';

interface ChatHooks {
  /** Runs after each requested turn, before the lock passes on. */
  afterTurn: (chat: LiveSession, env: Environment | undefined) => Promise<void>;
  /** Something that clients see has changed without a commit. */
  onChange: () => void;
}

interface Stopped {
  stopped: boolean;
  /** The steers that the agent had not read. */
  withdrawn: Message[];
}

/** The living side of one session: its lock, its turns, its agent and its approvals. */
export class LiveSession {
  readonly id: string;
  readonly services: Services;
  readonly lock = new Lock();
  readonly approvals = new Approvals();
  readonly agent: Agent;
  readonly turns: TurnQueue;
  /** Set by the compaction that holds the lock, so that it can be stopped. */
  compaction: AbortController | undefined;
  /** Set while the conversation is lent to the vendor's terminal UI. */
  reclaim: (() => Promise<number>) | undefined;
  closed = false;
  #refreshing: Promise<void> | undefined;

  constructor(services: Services, id: string, { afterTurn, onChange }: ChatHooks) {
    this.id = id;
    this.services = services;
    this.agent = new Agent(services, {
      adoptTurn: (plan) => this.turns.adopt(plan.session),
      ask: (...question) => this.#ask(...question),
      onAlwaysChange: onChange,
    });
    this.turns = new TurnQueue({
      id,
      services,
      lock: this.lock,
      agent: this.agent,
      beforeTurn: () => this.#catchUpWithTerminal(),
      afterTurn: (env) => afterTurn(this, env),
      // Only background work can still want an answer once its turn is over.
      onTurnEnding: () => this.agent.hasBackgroundWork || this.approvals.withdrawAll(),
    });
  }

  get record(): SessionRecord {
    return this.services.store.journal.get(this.id).record;
  }

  /** Whether a turn, an approval or a compaction has yet to end. */
  get working(): boolean {
    return this.services.store.journal.get(this.id).open.size > 0;
  }

  async postStatus({ message: text, stage, percent }: Params<'agent.status'>): Promise<void> {
    const status: Message = {
      type: 'message',
      id: randomUUID(),
      role: 'assistant',
      text,
      progress: true,
      stage,
      percent,
    };
    const turn = this.turns.running.at(-1);
    await (turn ? turn.reply.post(status) : new SessionWriter(this.services, this.record).write([status]));
  }

  /** A question from the agent's own tool. */
  ask(request: ApprovalRequest): Question {
    const turn = this.turns.running.at(-1);
    turn?.reply.release();
    return this.#ask(turn?.writer ?? new SessionWriter(this.services, this.record), request, this.services.config());
  }

  /** Ends what runs, background work included, and withdraws the steers that wait. Other queued turns go on. */
  async stop(): Promise<Stopped> {
    // The vendor may still read a steer while it is being stopped, so which are left is known only afterwards.
    const steers = this.turns.holdSteers();
    const stopped = await this.#stopWork();
    const withdrawn = (await Promise.all(steers.map((id) => this.#cancel(id)))).flatMap((message) => message ?? []);
    return { stopped: stopped || withdrawn.length > 0, withdrawn };
  }

  /** Cancels a queued turn, or stops the agent if it already has that turn's message. */
  async stopTurn(id: string): Promise<Stopped> {
    if (this.turns.isWithAgent(id)) return this.stop();
    return { stopped: (await this.#cancel(id)) !== undefined, withdrawn: [] };
  }

  detachedProcesses(): Promise<DetachedProcess[]> {
    return listDetached(this.id);
  }

  /** Returns whether there were any. */
  endDetachedProcesses(): Promise<boolean> {
    return endDetached(this.id);
  }

  async clear(): Promise<void> {
    const cleared = this.services.store.journal.commit({
      session: this.id,
      ending: (stored) => [
        ...endOpenWork(stored, 'stopped', 'The session was cleared.'),
        { type: 'cleared', generation: stored.record.generation + 1 },
      ],
      update: ({ generation }, seq) => ({
        generation: generation + 1,
        since: seq,
        title: null,
        runningModel: null,
        keepsModel: undefined,
        conversations: {},
        contextPercent: {},
        checkpoint: undefined,
        warnedAt: undefined,
        pins: [],
      }),
    });
    await Promise.all([cleared, this.#stopWork()]);
  }

  /** Brings in what a terminal has added, unless other work holds the lock. The chat works on without it. */
  refresh(): Promise<void> {
    if (this.lock.free) {
      const caughtUp = this.lock.hold(() => this.#catchUpWithTerminal());
      this.#refreshing = caughtUp.finally(() => (this.#refreshing = undefined));
    }
    return this.#refreshing ?? Promise.resolve();
  }

  refuseBackgroundWork(): void {
    if (!this.agent.hasBackgroundWork) return;
    throw new OctError('busy', 'The agent has work running in the background; try again later, or stop the session.');
  }

  /** Queued turns stay saved, and the next daemon runs them. */
  async close(): Promise<void> {
    this.closed = true;
    this.turns.abandon();
    await Promise.all([this.#stopWork('The daemon was stopped.'), this.reclaim?.()]);
    await this.lock.hold(async () => {});
  }

  /** Returns whether there was anything to stop. */
  async #stopWork(reason?: string): Promise<boolean> {
    const { running } = this.turns;
    const active = running.length > 0 || this.compaction !== undefined || this.agent.hasBackgroundWork;
    for (const turn of running) turn.markStopped(reason);
    this.compaction?.abort();
    const closing = this.agent.close();
    this.approvals.withdrawAll();
    await Promise.all([closing, ...running.map((turn) => turn.ended)]);
    return active;
  }

  /** Returns the turn's message, if the turn was still queued. */
  async #cancel(id: string): Promise<Message | undefined> {
    const message = this.turns.withdraw(id);
    if (!message) return undefined;
    const ending = { type: 'turn', id, message: message.id, state: 'stopped', cancelled: true } as const;
    await new SessionWriter(this.services, this.record).write([ending]);
    return message;
  }

  /** A warm process knows nothing of what was said in a terminal, so it has to go. */
  async #catchUpWithTerminal(): Promise<void> {
    try {
      const { messages, compactions, changed } = await importFromTerminal(this.services, this.record);
      if (messages + compactions > 0 || changed) await this.agent.close();
    } catch (error) {
      this.services.log(`session ${this.id}: its transcript was not read: ${messageOf(error)}`);
    }
  }

  #ask(writer: SessionWriter, request: ApprovalRequest, config: Config, leftOver = false): Question {
    const turn = leftOver ? undefined : this.turns.running.at(-1);
    return this.approvals.ask(writer, request, turn?.id, config.approvalSeconds);
  }
}
