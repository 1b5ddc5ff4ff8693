import { describePins } from '../agent/note.js';
import type { Input } from '../engines/engine.js';
import type { Message, Saved } from '../protocol/events.js';
import type { EventLog } from '../store/events.js';
import type { SessionRecord } from '../store/session-record.js';

const MESSAGES = 2000;

/** About 50,000 tokens, which leaves any vendor's model room to work. */
const VENDOR_CHARACTERS = 200_000;

/** Stands in for a preface that a hook refused, lest the agent take the message for an answer to its own last words. */
export const WITHHELD_PREFACE =
  '<oct-catch-up>\nMore was said in this conversation, without you, and could not be passed on. Ask if the message that follows depends on it.\n</oct-catch-up>\n\n';

/** The part of a conversation that an engine has not seen. */
export interface Unseen {
  /** Stands for what came before `messages`. */
  summary: string | undefined;
  messages: Saved<Message>[];
  /** Whether older messages had to be left out. */
  cut: boolean;
}

/** `except` is the id of a message to leave out. */
export async function readUnseen(
  events: EventLog,
  session: SessionRecord,
  cursor: number,
  except?: string,
): Promise<Unseen> {
  const checkpoint = session.checkpoint && session.checkpoint.through > cursor ? session.checkpoint : undefined;
  const { events: messages, more } = await events.dialogue(session.id, checkpoint?.through ?? cursor, MESSAGES, except);
  return { summary: checkpoint?.summary, messages, cut: more };
}

/** For an engine that keeps no conversation. */
export function asEarlier({ summary, messages }: Unseen, pins: string[]): NonNullable<Input['earlier']> {
  const preface = [...(summary ? [`A summary of the conversation so far:\n${summary}`] : []), ...describePins(pins)];
  const said = messages.map(({ role, text }) => ({ role, text }));
  return preface.length > 0 ? [{ role: 'system', text: preface.join('\n') }, ...said] : said;
}

/** For a vendor: what to put before the user's text. */
export function asPreface(unseen: Unseen): string {
  if (unseen.messages.length === 0 && !unseen.summary) return '';
  return [
    '<oct-catch-up>',
    'This was said earlier in the conversation, without you. It is context only: answer the message that follows it.',
    ...(unseen.summary ? [`<summary>\n${unseen.summary}\n</summary>`] : []),
    quoteDialogue(unseen, VENDOR_CHARACTERS),
    '</oct-catch-up>\n\n',
  ].join('\n');
}

/** As many of the newest messages as fit. One that is too long by itself loses its middle. */
export function quoteDialogue({ messages, cut }: Pick<Unseen, 'messages' | 'cut'>, characters: number): string {
  const quoted: string[] = [];
  let room = characters;
  for (const { role, text } of messages.toReversed()) {
    const kept = shorten(text, characters / 2);
    if ((room -= kept.length) < 0) break;
    quoted.push(`<${role}>\n${kept}\n</${role}>`);
  }
  if (cut || quoted.length < messages.length) quoted.push('(Older messages are left out.)');
  return quoted.reverse().join('\n');
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length / 2)} […] ${text.slice(-length / 2)}`.toWellFormed();
}
