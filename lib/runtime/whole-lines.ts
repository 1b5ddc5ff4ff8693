import { Transform } from 'node:stream';
import { gatherLines } from './lines.js';

/** Goes before split2, which then never has to hold part of a line. Fails at a line of over `maxBytes`. */
export function wholeLines(maxBytes: () => number): Transform {
  const gathered: Buffer[] = [];
  const feed = gatherLines((whole) => gathered.push(whole), maxBytes);
  const pass = (chunk: Buffer, done: (error: Error | null, whole?: Buffer) => void): void => {
    try {
      feed(chunk);
    } catch {
      return done(new Error(`a line is longer than ${maxBytes() / 2 ** 20} MiB`));
    }
    done(null, gathered.pop());
  };
  return new Transform({
    transform: (chunk: Buffer, _encoding, done) => pass(chunk, done),
    flush: (done) => pass(Buffer.from('\n'), done),
  });
}
