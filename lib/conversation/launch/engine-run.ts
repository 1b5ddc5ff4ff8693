import { INSTRUCTIONS } from '../../agent/instructions.js';
import { composeNote } from '../../agent/note.js';
import type { Config } from '../../config/config.js';
import { ownProgram } from '../../config/installation.js';
import type { EngineEvent, EngineProcess, EventOf, Launch } from '../../engines/engine.js';
import { engineFor } from '../../engines/registry.js';
import type { ApprovalRequest } from '../../protocol/events.js';
import type { SessionRecord } from '../../store/session-record.js';
import { answerOf, APPROVAL_SECONDS, type Question } from '../turns/approvals.js';
import { recordContext } from '../context/context-gauge.js';
import type { Plan } from './plan.js';
import { SessionWriter } from '../session-writer.js';
import type { Services } from '../services.js';

/** Hears one turn's events, up to its `turn_ended`. */
export type Listener = (event: EngineEvent) => void;

export interface RunOwner {
  /** The vendor has started a turn by itself. */
  adoptTurn(plan: Plan): Listener;
  /** What is `leftOver` from an earlier turn is no part of the running one. */
  ask(writer: SessionWriter, request: ApprovalRequest, config: Config, leftOver?: boolean): Question;
  /** What runs unasked has changed. */
  onAlwaysChange(): void;
}

/** One engine process. It saves what concerns the whole conversation, and hands the rest to the turn in progress. */
export class EngineRun {
  readonly plan: Plan;
  readonly purpose: Launch['purpose'];
  readonly process: EngineProcess;
  readonly key: { key: string; revoke(): void };
  /** The `always` phrases of the approvals that the user has answered so. They end with this process. */
  readonly alwaysAllowed = new Set<string>();
  background = false;
  exited = false;
  /** Called when a turn ends, background work starts or ends, or the process exits. */
  onChange: () => void = () => {};

  readonly #owner: RunOwner;
  readonly #writer: SessionWriter;
  readonly #listeners: Listener[] = [];
  readonly #questions = new Map<string, Question>();
  readonly #idleWaiters: (() => void)[] = [];

  constructor(services: Services, plan: Plan, purpose: Launch['purpose'], owner: RunOwner) {
    this.plan = plan;
    this.purpose = purpose;
    this.#owner = owner;
    this.#writer = new SessionWriter(services, plan.session);
    this.key = services.lendKey(plan.session.id);
    const launch = this.#launch(services);
    if (launch.conversation !== undefined) this.#saveConversation(launch.conversation);
    this.process = engineFor(plan.engine.protocol).start(launch, (event) => this.#route(event));
  }

  get busy(): boolean {
    return this.#listeners.length > 0;
  }

  /** The next turn to end belongs to `listener`. */
  listen(listener: Listener): void {
    this.#listeners.push(listener);
  }

  idle(): Promise<void> {
    return this.busy ? new Promise((resolve) => this.#idleWaiters.push(resolve)) : Promise.resolve();
  }

  revokeAlways(): void {
    if (this.alwaysAllowed.size === 0) return;
    this.alwaysAllowed.clear();
    this.#owner.onAlwaysChange();
  }

  #launch({ paths, store }: Services): Launch {
    const { session, engine, installation, model, vendor } = this.plan;
    const identity = { OCT_HOME: paths.home, OCT_SESSION: session.id, OCT_KEY: this.key.key };
    const current = (): SessionRecord => store.journal.sessions.get(session.id)?.record ?? session;
    return {
      config: engine,
      executable: installation.executable?.file ?? '',
      cwd: session.cwd,
      env: { ...this.plan.env, ...identity },
      overrides: this.plan.overrides,
      model,
      keepsModel: session.keepsModel,
      permissions: session.permissions,
      conversation: current().conversations[session.engine]?.id,
      purpose: this.purpose,
      approvalSeconds: this.plan.config.approvalSeconds ?? APPROVAL_SECONDS,
      instructions: vendor ? INSTRUCTIONS : '',
      tools: { ...ownProgram('oct-mcp'), env: identity },
      hook: ownProgram('oct-hook', '--own'),
      note: () => composeNote(current().pins),
    };
  }

  #route(event: EngineEvent): void {
    switch (event.type) {
      case 'conversation':
        return this.#saveConversation(event.id);
      case 'context':
        return void recordContext(this.#writer, this.plan.session.engine, event.tokens, event.window);
      case 'approval_withdrawn':
        return this.#questions.get(event.id)?.withdraw();
      case 'approval':
        return this.#ask(event);
      case 'model':
        return void this.#writer.write([], ({ engine }) =>
          engine === this.plan.session.engine ? { runningModel: event.name } : {},
        );
      case 'turn_started':
        this.listen(this.#owner.adoptTurn(this.plan));
        break;
      case 'turn_ended':
        this.#listeners.shift()?.(event);
        if (!this.busy) for (const wake of this.#idleWaiters.splice(0)) wake();
        break;
      case 'background':
        this.background = event.active;
        break;
      case 'exited':
        this.exited = true;
        this.background = false;
        this.key.revoke();
        this.revokeAlways();
        for (const question of this.#questions.values()) question.withdraw();
        break;
      default:
        return this.#listeners[0]?.(event);
    }
    this.onChange();
  }

  #ask(event: EventOf<'approval'>): void {
    const { id, request, helper } = event;
    if (request.always && this.alwaysAllowed.has(request.always)) return this.process.answer(id, { decision: 'allow' });
    if (!helper) this.#listeners[0]?.(event);
    const question = this.#owner.ask(this.#writer, request, this.plan.config, helper?.leftOver);
    this.#questions.set(id, question);
    void question.ended.then((approval) => {
      this.#questions.delete(id);
      if (this.exited) return;
      if (request.always && approval.state === 'allowed' && approval.answer === 'always') {
        this.alwaysAllowed.add(request.always);
        this.#owner.onAlwaysChange();
      }
      this.process.answer(id, answerOf(approval));
    });
  }

  #saveConversation(id: string): void {
    const { session, vendor, installation, fingerprint } = this.plan;
    if (!vendor || this.purpose === 'maintenance') return;
    const ref = { id, vendor, home: installation.home!.path };
    this.#writer.services.store.homes.remember(vendor, ref.home);
    void this.#writer.write([], ({ conversations, used }) => {
      const saved = conversations[session.engine];
      const kept = saved?.id === id ? saved : { cursor: saved?.cursor ?? 0, synced: new Date().toISOString() };
      return {
        conversations: { ...conversations, [session.engine]: { ...kept, ...ref, fingerprint } },
        used: used.some((known) => known.id === id) ? used : [...used, ref],
      };
    });
  }
}
