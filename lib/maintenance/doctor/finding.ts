export interface Finding {
  /** The name of the check, such as `database` or `daemon`. */
  check: string;
  /** A `warning` is worth acting on. A `problem` stops some part of oct from working. */
  state: 'ok' | 'warning' | 'problem';
  message: string;
}

export type CheckResult = Omit<Finding, 'check'>;

export const ok = (message: string): CheckResult => ({ state: 'ok', message });
export const warning = (message: string): CheckResult => ({ state: 'warning', message });
export const problem = (message: string): CheckResult => ({ state: 'problem', message });
