import type { ApprovalRequest } from './events.js';

// A whole escape sequence goes, so that its parameters do not stay behind as text.
const ESCAPE_SEQUENCE = /\x1b\[[0-?]{0,64}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)/g;
const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Outside text made safe for a terminal. Newlines and tabs stay. */
export function stripControls(text: string): string {
  // Most text has none, and each pattern that a command compiles costs it a tenth of a millisecond.
  if (text.search(CONTROL) < 0) return text;
  return text.replace(ESCAPE_SEQUENCE, '').replace(/\r\n?/g, '\n').replace(CONTROL, '');
}

/** One safe line of at most `length` characters. */
export function oneLine(text: string, length = Infinity): string {
  const line = stripControls(text).replace(/\s+/g, ' ').trim();
  return line.length <= length ? line : `${line.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** What is approved must read as it runs, so characters that hide or reorder text are spelled out, not dropped. */
export function revealed({
  summary,
  question,
  command,
  diff,
  always,
  options,
  ...rest
}: ApprovalRequest): ApprovalRequest {
  return {
    ...rest,
    summary: spellOut(summary),
    question: question && spellOut(question),
    command: command && spellOut(command),
    options: options?.map(spellOut),
    always: always && spellOut(always),
    diff: diff && spellOut(diff.replaceAll('\r\n', '\n')),
  };
}

/** The joiner and the selector that emoji are built with stay. As a constant, the pattern would slow every start. */
function spellOut(text: string): string {
  const invisible = /(?![\t\n\u200d]|\ufe0f)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
  return text.replace(invisible, (hidden) => `\\u{${hidden.codePointAt(0)!.toString(16)}}`);
}
