import { oneLine } from '../../protocol/plain-text.js';

const LINE_CHARACTERS = 300;

/** In order of how much such a line says: a named test or exception, a compiler's message, then any mention. */
const ERROR_LINES = [
  /^\s*(?:--- FAIL|FAILED |not ok |[✗✖×●] |panic: |[\w.]*(?:Error|Exception): )/,
  /\berror(?: TS\d+|\[\w+\])?:|^\S+:\d+:\d+: |\bfatal:/i,
  /\b(?:errors?|fail(?:ed|ures?)?|cannot|denied|not found|no such|timed out)\b/i,
];
const EXIT_LINE = /^(?:Error: )?Exit code:? -?\d+$/;

/** The line of a failed output that best says what went wrong, or else its last line. */
export function errorLine(output: string): string {
  const lines = output
    .split('\n')
    .map((line) => line.slice(0, 2 * LINE_CHARACTERS).trimEnd())
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !EXIT_LINE.test(line));
  const telling = ERROR_LINES.map((pattern) => lines.find((line) => pattern.test(line))).find(Boolean);
  return oneLine(telling ?? lines.at(-1) ?? '', LINE_CHARACTERS);
}
