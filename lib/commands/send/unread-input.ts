import { fstatSync, statSync, type Stats } from 'node:fs';
import { tell } from '../shell/output.js';

const NOTICE = 'The input on stdin is not sent; add - to the text to send it, or use </dev/null to hide this notice.';

/** Warns if stdin has input that will not be sent. It does not block, or consume the input of a `while read` loop. */
export function noteUnreadInput(): void {
  const stdin = fstatSync(0);
  if (stdin.isFIFO() || (stdin.isFile() && stdin.size > 0)) return tell(NOTICE);
  // A Node parent gives its child a socket as stdin even if it sends nothing, so only reading shows whether it has
  // input.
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
