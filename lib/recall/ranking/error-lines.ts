import type { Span } from '../../protocol/spans.js';

/** How tools announce trouble. The bare words "error" and "failed" are left out, since passing logs are full of them. */
const ANNOUNCEMENT = new RegExp(
  [
    String.raw`(?:[Ee]rror|Exception|[Ff]atal|panic|[Ff]ailed)(?:\[\w{1,12}\]| TS\d{1,6})?: `,
    String.raw`\b(?:ERROR|FAIL(?:ED|URE)?|FATAL|ERR!|Traceback \(most|panicked at|not ok \d)`,
    String.raw`\b(?:[Ff]ailed to|command not found|[Nn]o such file|[Pp]ermission denied|not permitted)`,
    String.raw`\.[a-z]{1,4}:\d{1,6}:\d{1,4}: `,
    '[✖✗✘×] ',
  ].join('|'),
);
const MENTION = /error|exception|fail|panic|fatal/i;

export function hasErrorLine(text: string): boolean {
  return ANNOUNCEMENT.test(text);
}

/** Where the output of a failed run says what went wrong, in order. Without an announcement, any mention will do. */
export function* findErrorLines(text: string): Generator<Span> {
  const { source, flags } = hasErrorLine(text) ? ANNOUNCEMENT : MENTION;
  for (const { index, 0: found } of text.matchAll(new RegExp(source, `${flags}g`))) {
    yield { start: index, end: index + found.length };
  }
}
