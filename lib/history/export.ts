import type { ChatEntry, Message, Role, Saved } from '../protocol/events.js';
import type { Session } from '../protocol/sessions.js';
import { inReadingOrder } from './reading-order.js';
import { describeEntry, titleOf } from './wording.js';

const SPEAKERS: Record<Role, string> = { user: 'You', assistant: 'Agent', system: 'oct' };
/** A message among the last of a page may have waited for a turn that is on the next. */
const HELD_BACK = 200;

/** In parts, each of which is to be followed by a newline. */
export async function* exportMarkdown(
  session: Pick<Session, 'id' | 'name' | 'title' | 'engine' | 'model' | 'cwd'>,
  pages: AsyncIterable<ChatEntry[]>,
): AsyncGenerator<string> {
  const engine = session.model === null ? session.engine : `${session.engine} (${session.model})`;
  const facts = [`- Session: ${session.id}`, `- Engine: ${engine}`, `- Directory: ${session.cwd}`];
  yield `# ${titleOf(session)}\n\n${facts.join('\n')}`;
  let held: ChatEntry[] = [];
  for await (const entries of pages) {
    held = inReadingOrder([...held, ...entries], undefined);
    if (held.length > HELD_BACK) yield partOf(held.splice(0, held.length - HELD_BACK));
  }
  if (held.length > 0) yield partOf(held);
}

function partOf(entries: ChatEntry[]): string {
  return `\n${entries.map(sectionOf).join('\n\n')}`;
}

function sectionOf(entry: ChatEntry): string {
  if (entry.type === 'message') return messageSection(entry);
  const line = `**${describeEntry(entry)}**`;
  if (entry.type === 'compaction' && entry.summary) return `${line}\n\n${prefixed('> ', entry.summary)}`;
  const detail = entry.type === 'approval' ? (entry.command ?? entry.diff) : undefined;
  return detail ? `${line}\n\n${prefixed('    ', detail)}` : line;
}

function messageSection({ role, progress, time, text }: Saved<Message>): string {
  if (progress) return prefixed('> ', text);
  return `## ${SPEAKERS[role]} · ${time.slice(0, 16).replace('T', ' ')} UTC\n\n${fenceClosed(text.trimEnd())}`;
}

/** A block of code that is left open would take in all that follows. */
function fenceClosed(text: string): string {
  let open: string | undefined;
  for (const [, indent, fence = '', rest = ''] of text.matchAll(/^( {0,3})(`{3,}|~{3,})(.*)/gm)) {
    // Only a whole parser knows whether it belongs to a list item.
    if (indent) return text;
    if (open === undefined) open = fence.startsWith('`') && rest.includes('`') ? undefined : fence;
    else if (fence.startsWith(open) && rest.trim() === '') open = undefined;
  }
  return open === undefined ? text : `${text}\n${open}`;
}

function prefixed(prefix: string, text: string): string {
  return prefix + text.trimEnd().replaceAll('\n', `\n${prefix}`);
}
