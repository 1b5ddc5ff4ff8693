import type { DriverIo } from '../../../engines/cli/driver.js';
import type { Launch } from '../../../engines/engine.js';
import type { Json } from '../../../protocol/json.js';
import type { Thread } from './thread.js';

/**
 * Codex's plan mode is a setting of the thread that only instructs the model, so oct also makes the sandbox read-only.
 * A turn ends with the plan, and the work takes another turn.
 */
export class PlanMode {
  readonly #launch: Launch;
  readonly #io: DriverIo;
  #applied: boolean | undefined;

  constructor(launch: Launch, io: DriverIo) {
    this.#launch = launch;
    this.#io = io;
  }

  /** The fields that `turn/start` needs in order to run in the session's mode. They also apply to later turns. */
  settings(thread: Thread): Json {
    const { planning } = this.#io.approvals;
    if (planning === (this.#applied ?? thread.planning) && (!planning || this.#applied)) return {};
    this.#applied = planning;
    const settings = { model: thread.model, reasoning_effort: thread.effort, developer_instructions: null };
    const canWrite = this.#launch.permissions === 'edits' || this.#launch.permissions === 'full';
    return {
      collaborationMode: { mode: planning ? 'plan' : 'default', settings },
      ...(canWrite && { sandboxPolicy: planning ? { type: 'readOnly' } : thread.sandbox }),
    };
  }

  /** Shows the plan for approval. `next` gets the message for the next turn, or nothing if the plan was refused. */
  propose(key: unknown, plan: string, next: (message: string | undefined) => void): void {
    this.#io.approvals.proposePlan(key, plan, (answer) => {
      if ('text' in answer) return next(answer.text);
      if (answer.decision === 'deny') return next(undefined);
      this.#io.approvals.planning = false;
      this.#io.emit({ type: 'plan_mode', active: false });
      next('Implement the plan.');
    });
  }
}
