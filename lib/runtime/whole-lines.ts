import { Transform } from 'node:stream';

const NEWLINE = 0x0a;

/** Goes before split2, which is quadratic in a line that comes in many chunks. Fails at a line of over `maxBytes`. */
export function wholeLines(maxBytes: number): Transform {
  const held: Buffer[] = [];
  let lineBytes = 0;
  const release = (last: Buffer): Buffer => (held.length > 0 ? Buffer.concat([...held.splice(0), last]) : last);
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      const end = chunk.indexOf(NEWLINE);
      lineBytes += end < 0 ? chunk.length : end;
      if (lineBytes > maxBytes) return done(new Error(`a line is longer than ${maxBytes / 2 ** 20} MiB`));
      if (end < 0) {
        held.push(chunk);
        return done();
      }
      lineBytes = chunk.length - chunk.lastIndexOf(NEWLINE) - 1;
      done(null, release(chunk));
    },
    flush: (done) => done(null, Buffer.concat(held)),
  });
}
