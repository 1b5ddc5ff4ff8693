import { setTimeout as sleep } from 'node:timers/promises';
import type { EventOf, EngineProcess, Input, Launch } from '../../engines/engine.js';
import { UNREPORTED_USAGE } from '../../protocol/events.js';
import type { Environment } from '../../protocol/sessions.js';
import type { SessionRecord } from '../../store/session-record.js';
import { EngineRun, type Listener, type RunOwner } from './engine-run.js';
import { planLaunch, type Plan } from './plan.js';
import type { Services } from '../services.js';

export type TurnEnd = EventOf<'turn_ended'>;

interface Task {
  plan: Plan;
  purpose: Launch['purpose'];
  signal: AbortSignal;
  start: (process: EngineProcess) => void;
  listener: Listener;
}

const INTERRUPT_MS = 3000;

/** A session's one engine process: started on demand, kept warm between turns, and replaced when its settings change. */
export class Agent {
  readonly #services: Services;
  readonly #owner: RunOwner;
  #run: EngineRun | undefined;
  #closing: Promise<void> | undefined;
  /** It may hold keys, so it is never saved. */
  #previousEnv: Environment | undefined;
  #digest: { key: string; text: Promise<string> | undefined } | undefined;

  constructor(services: Services, owner: RunOwner) {
    this.#services = services;
    this.#owner = owner;
  }

  get hasBackgroundWork(): boolean {
    return this.#run?.background ?? false;
  }

  get alwaysAllowed(): string[] {
    return [...(this.#run?.alwaysAllowed ?? [])];
  }

  revokeAlways(): void {
    this.#run?.revokeAlways();
  }

  /** For a later sender that brings no environment, such as the page, or no login, such as cron. */
  rememberEnvironment(env: Environment | undefined): void {
    this.#previousEnv = env ?? this.#previousEnv;
  }

  /** How its process would be started for a sender with this environment. Throws if it cannot be. */
  plan(session: SessionRecord, sender: Environment | undefined): Plan {
    return planLaunch(this.#services, session, { sender, previous: this.#previousEnv });
  }

  /** An engine with no conversation of its own needs this at every turn, and it changes only when a vendor works. */
  digest(session: SessionRecord, toolsOnly: boolean): Promise<string> | undefined {
    const key = JSON.stringify([
      toolsOnly,
      session.generation,
      Object.values(session.conversations).map(({ cursor }) => cursor),
    ]);
    if (this.#digest?.key !== key) this.#digest = { key, text: this.#services.digest?.(session, { toolsOnly }) };
    return this.#digest.text;
  }

  /** Whether the process that runs now is one that `plan` would start. */
  serves({ fingerprint, session }: Plan, purpose: Launch['purpose']): boolean {
    const run = this.#run;
    return (
      run?.purpose === purpose &&
      !this.#closing &&
      run.plan.fingerprint === fingerprint &&
      run.plan.session.generation === session.generation
    );
  }

  /** The caller holds the session's lock. The listener hears the same ending that is returned. */
  async perform({ plan, purpose, signal, start, listener }: Task): Promise<TurnEnd> {
    this.rememberEnvironment(plan.account.env);
    let archived = false;
    // Anything may have happened during a wait, so each is followed by a fresh look.
    while (!signal.aborted) {
      if (this.#closing) await this.#closing;
      else if (this.#run?.busy) await this.#run.idle();
      else if (this.#run && !this.serves(plan, purpose)) await this.close();
      else if (!this.#run && !archived) {
        await this.#services.archiver.protect(plan.installation.home);
        archived = true;
      } else {
        const run = (this.#run ??= this.#start(plan, purpose));
        this.#services.pool.wake(this);
        return new Promise((resolve) => {
          run.listen((event) => {
            listener(event);
            if (event.type === 'turn_ended') resolve(event);
          });
          start(run.process);
        });
      }
    }
    const stopped = endedEarly({ state: 'stopped' });
    listener(stopped);
    return stopped;
  }

  /** False if no vendor turn is there to be steered. */
  steer(input: Input): boolean {
    const run = this.#run;
    if (!run?.busy || !run.plan.vendor || run.purpose !== 'chat' || this.#closing) return false;
    run.process.steer(input);
    return true;
  }

  /** Lets a turn that the vendor started by itself finish first. */
  async closeWhenIdle(): Promise<void> {
    await this.#run?.idle();
    await this.close();
  }

  /** Interrupts what runs, then ends the process: a vendor leaves some commands running after an interrupt. */
  close(): Promise<void> {
    const run = this.#run;
    if (run) this.#closing ??= this.#end(run).finally(() => (this.#closing = undefined));
    return this.#closing ?? Promise.resolve();
  }

  async #end(run: EngineRun): Promise<void> {
    this.#services.pool.wake(this);
    // Its tools must not write into a chat that may be cleared by now.
    run.key.revoke();
    if (run.busy) {
      run.process.interrupt();
      await Promise.race([run.idle(), sleep(INTERRUPT_MS, undefined, { ref: false })]);
    }
    await run.process.close();
  }

  #start(plan: Plan, purpose: Launch['purpose']): EngineRun {
    const run = new EngineRun(this.#services, plan, purpose, this.#owner);
    run.onChange = () => {
      const { pool } = this.#services;
      pool.wake(this);
      if (run.exited) this.#run = undefined;
      else if (run.busy || run.background || this.#closing) return;
      else if (plan.vendor && purpose === 'chat') pool.rest(this, plan.config.warm);
      else void this.close();
    };
    return run;
  }
}

/** For work that never reached an engine. */
export function endedEarly(outcome: TurnEnd['outcome']): TurnEnd {
  return { type: 'turn_ended', outcome, usage: UNREPORTED_USAGE };
}
