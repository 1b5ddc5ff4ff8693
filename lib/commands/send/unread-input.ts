import { fstatSync, statSync, type Stats } from 'node:fs';
import { tell } from '../shell/output.js';

const NOTICE = 'The input on stdin is not sent; add - to the text to send it, or use </dev/null to hide this notice.';

/** Says that stdin is being left out. It never waits for input, and takes none that a `while read` loop needs. */
export function noteUnreadInput(): void {
  const stdin = fstatSync(0);
  if (stdin.isFIFO() || (stdin.isFile() && stdin.size > 0)) return tell(NOTICE);
  // Node gives each child a socket, whether or not it has input for it. Only reading shows which.
  if (!stdin.isSocket() || isSharedWithParent(stdin)) return;
  process.stdin.once('data', () => tell(NOTICE)).on('error', () => {});
}

function isSharedWithParent(stdin: Stats): boolean {
  try {
    return statSync(`/proc/${process.ppid}/fd/0`).ino === stdin.ino;
  } catch {
    return false;
  }
}
