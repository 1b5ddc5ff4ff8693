import type { Json } from '../../protocol/json.js';
import type { Emit, EngineEvent, EngineProcess, Launch, Outcome } from '../engine.js';
import type { Prompts } from './prompts.js';

const LONGEST_PAUSE_SECONDS = 60;
const START_SECONDS = 90;

/** All that a dialogue can do to the world. */
export interface Wire {
  write(record: object): void;
  emit: Emit;
  prompts: Prompts;
  /** The process is of no more use: it is ended, and so are its turns, with this outcome. */
  abandon(outcome: Outcome): void;
  /** Abandons the process unless its next record comes in time. */
  expectRecord(seconds: number, otherwise: Outcome): void;
}

/**
 * One vendor's protocol, as a state machine from records to records and events. `send` and `compact` are called only
 * between turns, `steer` and `interrupt` only during one.
 */
export interface Dialogue extends Pick<EngineProcess, 'send' | 'steer' | 'compact' | 'interrupt'> {
  receive(record: Json): void;
}

export type OpenDialogue = (wire: Wire) => Dialogue;

/** A turn fails rather than wait longer than this for a provider that asks for a pause. */
export function longestPauseSeconds({ config }: Launch): number {
  return config.timeoutSeconds ?? LONGEST_PAUSE_SECONDS;
}

/** Until a vendor is ready for a turn, its silence is a fault. Call this again after each record. */
export function expectStart(wire: Pick<Wire, 'expectRecord'>, { executable }: Launch): void {
  const silence = `${executable} said nothing for ${START_SECONDS} s as it started; see if it works in a terminal.`;
  wire.expectRecord(START_SECONDS, failure(silence));
}

export function untrustedNotice(vendor: string): EngineEvent {
  const text = `This repository's own ${vendor} settings, hooks and MCP servers are left out, as you have not trusted it there; to do so, run "oct-session resume" and accept.`;
  return { type: 'notice', text, topic: `untrusted in ${vendor}` };
}

export function notReadOnly(vendor: string, cause: string): Outcome {
  return failure(`${vendor} could not be made read-only (${cause}); update it.`);
}

export function failure(error: string, cause?: Outcome['cause']): Outcome {
  return { state: 'failed', error, ...(cause && { cause }) };
}
