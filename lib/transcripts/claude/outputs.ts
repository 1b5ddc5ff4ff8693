import { asObject, asObjects, asString, isObject, type Json, parseJson } from '../../protocol/json.js';
import { tagged, textOf, textsOf } from '../content.js';
import { outputOf, type Saying, type Surroundings } from '../passage.js';

const [REMINDER, REMINDER_END] = ['<system-reminder>', '</system-reminder>'];
const MOVED_OUTPUT = /^(?:<persisted-output>\n|Error: result \()[^\n]{0,200}? saved to:? ([^\n]+?)\.?$/m;
const NO_OUTPUT = /^(?:\(\w+ completed with no output\)$|Async agent launched successfully)/;
const HELPER_TOOLS = new Set<unknown>(['Agent', 'Task']);
const HELPER_TRAILER = /(?:^|\n)agentId: \w+ \([^\n]*(?:\n<usage>[^]*<\/usage>)?\s*$/;

/** `details` is the record's `toolUseResult`, a second copy that is sometimes the longer one. */
export function toolResult(block: Json, details: unknown, around: Surroundings): Saying {
  const call = around.call(asString(block.tool_use_id));
  const failed = block.is_error === true;
  const shown = withoutReminders(isObject(block.content) ? asString(block.content.text) : textOf(block.content));
  if (NO_OUTPUT.test(shown)) return outputOf(call, '', failed);
  if (failed && shown.startsWith('<tool_use_error>')) return outputOf(call, tagged(shown, 'tool_use_error'), failed);
  const text = wholeOutput(shown, details, around);
  if (failed || !HELPER_TOOLS.has(call?.tool)) return outputOf(call, text, failed);
  return { ...outputOf(call, text.replace(HELPER_TRAILER, ''), failed), helper: 'answer' };
}

/** The vendor's reminders go before or after a text. One in the middle is part of it. */
export function withoutReminders(text: string): string {
  while (text.startsWith(REMINDER) && text.includes(REMINDER_END)) {
    text = text.slice(text.indexOf(REMINDER_END) + REMINDER_END.length).trimStart();
  }
  while (text.endsWith(REMINDER_END) || text.endsWith(`${REMINDER_END}\n`)) {
    const start = text.lastIndexOf(REMINDER);
    if (start < 0) break;
    text = text.slice(0, start).trimEnd();
  }
  return text;
}

function wholeOutput(shown: string, details: unknown, around: Surroundings): string {
  const { stdout, stderr, persistedOutputPath } = asObject(details);
  const opening = /^(?:<persisted-output>|Error: result \()/.test(shown) ? shown.slice(0, 5000) : '';
  const moved = asString(persistedOutputPath) || MOVED_OUTPUT.exec(opening)?.[1];
  const side = moved ? around.sideFile(moved) : undefined;
  if (side !== undefined) return withErrors(moved?.endsWith('.json') ? unblocked(side) : side, asString(stderr));
  const inline = moved
    ? (/\nPreview \([^)]*\):\n([^]*?)(?:\n\.\.\.)?\n<\/persisted-output>/.exec(shown)?.[1] ?? shown)
    : shown;
  const copy =
    typeof details === 'string' ? details.replace(/^Error: /, '') : asString(stdout) || textsOf(details).join('\n');
  return withErrors(copy.length > inline.length && copy.trim() !== inline.trim() ? copy : inline, asString(stderr));
}

function withErrors(output: string, errors: string): string {
  return output.includes(errors.trim()) ? output : `${output}\n${errors}`;
}

/** An MCP tool's content blocks are saved as JSON. */
function unblocked(saved: string): string {
  const blocks = asObjects(parseJson(saved));
  return blocks.some((block) => block.type === 'text') ? textOf(blocks) : saved;
}
