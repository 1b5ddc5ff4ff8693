import type { DriverIo } from '../../../engines/cli/driver.js';
import { asString, type Json } from '../../../protocol/json.js';

/** Keeps Claude Code's plan mode and the session's in step. Either the user or the agent may change it. */
export class PlanMode {
  readonly #io: DriverIo;
  readonly #usualMode: string;
  readonly #request: (request: Json) => void;

  constructor(io: DriverIo, usualMode: string, request: (request: Json) => void) {
    this.#io = io;
    this.#usualMode = usualMode;
    this.#request = request;
  }

  /** By default a classifier decides on commands in plan mode, in place of oct and the user. */
  keepApprovals(): void {
    this.#request({ subtype: 'apply_flag_settings', settings: { useAutoModeDuringPlan: false } });
  }

  set(active: boolean): void {
    if (active === this.#io.approvals.planning) return;
    this.#io.approvals.planning = active;
    this.#request({ subtype: 'set_permission_mode', mode: active ? 'plan' : this.#usualMode });
  }

  /** Takes a `status` record. */
  follow({ permissionMode }: Json): void {
    const active = permissionMode === 'plan';
    if (!asString(permissionMode) || active === this.#io.approvals.planning) return;
    this.#io.approvals.planning = active;
    this.#io.emit({ type: 'plan_mode', active });
  }
}
