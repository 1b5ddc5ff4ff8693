import { on } from 'node:events';
import { linesOf } from '../../../lib/protocol/frames.js';

export const PENDING = '"state":"pending"';
export const STOPPED = '"state":"stopped"';

/** Returns a function that waits for the next line to hold some text, having called `act`. */
export function listener(source: NodeJS.EventEmitter) {
  return async (text: string, act?: () => void) => {
    const chunks = on(source, 'data');
    act?.();
    for await (const [chunk] of chunks) {
      const line = linesOf(chunk).find((each) => each.includes(text));
      if (line) return line;
    }
    throw new Error(`Nothing held ${text}.`);
  };
}
