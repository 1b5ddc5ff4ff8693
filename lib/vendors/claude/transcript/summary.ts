import { withoutReminders } from './outputs.js';

const OPENING =
  /^This session is being continued from a previous conversation[^\n]*?(?:conversation\.\s*$|below:|context\.(?! The (?:summary below|conversation is)))/m;
const CLOSING =
  /\n(?:If you need specific details from before compaction|(?:Please c|C)ontinue the conversation from where)/;

/** Removes the instructions that Claude Code puts before and after a compaction's summary. */
export function summaryOf(text: string): string {
  const [body = ''] = text.replace(OPENING, '').split(CLOSING, 1);
  return withoutReminders(body.trim()).replace(/^Summary:\n/, '');
}
