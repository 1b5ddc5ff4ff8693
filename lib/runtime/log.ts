import { appendFileSync, renameSync, statSync } from 'node:fs';
import { oneLine } from '../protocol/plain-text.js';

const FILE_BYTES = 512 * 1024;
const LINE_CHARACTERS = 4000;

/** Returns a function that appends a line to the log. A full log is renamed to `FILE.1`, replacing the previous one. */
export function openLog(file: string, scrub: (line: string) => string): (line: string) => void {
  return (line) => {
    try {
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > FILE_BYTES) renameSync(file, `${file}.1`);
      appendFileSync(file, `${new Date().toISOString()} ${oneLine(scrub(line), LINE_CHARACTERS)}\n`, { mode: 0o600 });
    } catch {
      // A failure to write the log cannot be logged, and must not stop the daemon.
    }
  };
}
