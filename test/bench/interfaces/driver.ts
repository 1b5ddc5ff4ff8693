import type { Sandbox } from '../../support/sandbox.js';

/** A session, and the last message in it. */
export interface Subject {
  sandbox: Sandbox;
  session: string;
  lastWords: string;
}

/** What one interface can do. Each resolves when its user can see the outcome, which holds `mark`. */
export interface Driver {
  history?(): Promise<unknown>;
  search?(query: string, mark: string): Promise<unknown>;
  send?(text: string, mark: string): Promise<unknown>;
  /** `tell` has the agent say it. */
  update?(tell: () => void, mark: string): Promise<unknown>;
  /** `ask` has the agent ask, and resolves when it has its answer. */
  approve?(ask: () => Promise<unknown>, mark: string): Promise<unknown>;
  attach?(file: string, mark: string): Promise<unknown>;
  compact?(mark: string): Promise<unknown>;
  /** Untimed, after each of those: back to an empty chat. */
  tidy?(feature: string): Promise<unknown>;
  close?(): Promise<unknown>;
}

export function expectIn(outcome: unknown, mark: string) {
  const text = typeof outcome === 'string' ? outcome : JSON.stringify(outcome);
  if (!text.includes(mark)) throw new Error(`${mark} is not in ${text.slice(0, 300)}`);
}
