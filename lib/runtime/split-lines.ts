import { Transform } from 'node:stream';
import { NEWLINE } from '../protocol/frames.js';

/**
 * Splits bytes into lines of text, and fails at a line of over `maxBytes`. Use it in place of split2 where a line can
 * be many megabytes long: split2 scans the whole line again for each chunk, and its limit counts characters.
 */
export function splitLines(maxBytes: () => number): Transform {
  const pieces: Buffer[] = [];
  let lineBytes = 0;
  const takeLine = (): string => {
    lineBytes = 0;
    return Buffer.concat(pieces.splice(0)).toString();
  };
  return new Transform({
    readableObjectMode: true,
    transform(chunk: Buffer, _encoding, done) {
      for (let start = 0; start < chunk.length;) {
        const newline = chunk.indexOf(NEWLINE, start);
        const end = newline < 0 ? chunk.length : newline;
        pieces.push(chunk.subarray(start, end));
        lineBytes += end - start;
        if (lineBytes > maxBytes()) return done(new Error(`a line is longer than ${maxBytes() / 2 ** 20} MiB`));
        if (newline >= 0) this.push(takeLine());
        start = end + 1;
      }
      done();
    },
    flush: (done) => done(null, lineBytes > 0 ? takeLine() : undefined),
  });
}
