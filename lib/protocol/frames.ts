import type { ErrorRecord } from './errors.js';
import type { SessionEvent } from './events.js';

export type RequestId = number | string;

/** The progress of a long request. The unit depends on the method. */
export interface Progress {
  done: number;
  total: number;
}

type ClientFrame = { id: RequestId; method: string; params?: unknown } | { cancel: RequestId };

export type DaemonFrame =
  | { id: RequestId; result: unknown }
  | { id: RequestId | null; error: ErrorRecord }
  | { id: RequestId; progress: Progress }
  | { event: SessionEvent };

export const NEWLINE = 0x0a;

/** One NDJSON line. A WebSocket message holds one or more whole lines. */
export function encodeFrame(frame: ClientFrame | DaemonFrame): string {
  return `${JSON.stringify(frame)}\n`;
}

export function linesOf(message: string): string[] {
  return message.split('\n').filter((line) => line.trim() !== '');
}
