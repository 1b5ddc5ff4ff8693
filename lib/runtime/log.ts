import { appendFileSync, renameSync, statSync } from 'node:fs';
import { oneLine } from '../protocol/plain-text.js';

const FILE_BYTES = 512 * 1024;
const LINE_CHARACTERS = 4000;

/** A log of at most two files, the older named with `.1`. */
export function openLog(file: string, scrub: (line: string) => string): (line: string) => void {
  return (line) => {
    try {
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > FILE_BYTES) renameSync(file, `${file}.1`);
      appendFileSync(file, `${new Date().toISOString()} ${oneLine(scrub(line), LINE_CHARACTERS)}\n`, { mode: 0o600 });
    } catch {
      // There is nowhere left to say that the log cannot be written.
    }
  };
}
