import { OctError } from '../protocol/errors.js';
import { linesOf } from '../protocol/frames.js';

const NEWLINE = 0x0a;

/**
 * Returns a function to feed with bytes, which it does not keep. A stream and split2 would add two milliseconds to every
 * command, and be quadratic in the length of a line.
 */
export function lineReader(onLine: (line: string) => void, maxBytes = Infinity): (bytes: Buffer) => void {
  const partial: Buffer[] = [];
  let partialBytes = 0;
  return (bytes) => {
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    const whole = end > 0 ? Buffer.concat([...partial.splice(0), bytes.subarray(0, end)]).toString() : '';
    if (end < bytes.length) partial.push(Buffer.from(bytes.subarray(end)));
    partialBytes = end > 0 ? bytes.length - end : partialBytes + bytes.length;
    for (const line of linesOf(whole)) onLine(line);
    if (partialBytes > maxBytes) throw new OctError('too_large', `A line may be at most ${maxBytes} bytes; send less.`);
  };
}
