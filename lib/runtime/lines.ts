// split2 is quadratic in a line that comes in many chunks, and any stream adds two milliseconds to a command's start.
import { OctError } from '../protocol/errors.js';
import { linesOf, NEWLINE } from '../protocol/frames.js';

type Feed = (bytes: Buffer) => void;

/** Returns a function to feed with bytes, which it does not keep. That throws at a line of over `maxBytes`. */
export function gatherLines(onWholeLines: Feed, maxBytes: () => number): Feed {
  const partial: Buffer[] = [];
  let lineBytes = 0;
  return (bytes) => {
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    lineBytes += end > 0 ? bytes.indexOf(NEWLINE) : bytes.length;
    if (lineBytes > maxBytes())
      throw new OctError('too_large', `A line may be at most ${maxBytes()} bytes; send less.`);
    const whole = end > 0 && Buffer.concat([...partial.splice(0), bytes.subarray(0, end)]);
    if (end < bytes.length) partial.push(Buffer.from(bytes.subarray(end)));
    if (!whole) return;
    lineBytes = bytes.length - end;
    onWholeLines(whole);
  };
}

/** The same for each line that is not blank, as text. */
export function lineReader(onLine: (line: string) => void, maxBytes = Infinity): Feed {
  return gatherLines(
    (whole) => linesOf(whole.toString()).forEach((line) => onLine(line)),
    () => maxBytes,
  );
}
