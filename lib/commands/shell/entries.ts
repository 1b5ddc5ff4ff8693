import { describeEntry } from '../../chat/wording.js';
import type { Approval, ChatEntry, Message } from '../../protocol/events.js';
import { localTime } from '../../protocol/hit-text.js';
import { revealed, stripControls } from '../../protocol/plain-text.js';
import { numbersOptions } from './answers.js';
import type { Paint, Style } from './output.js';

const LABEL_WIDTH = 'progress'.length;

/** All that a person needs to answer. */
export function approvalLines(approval: Approval): string[] {
  const { summary, question, command, diff, always, options = [] } = revealed(approval);
  const isNumbered = numbersOptions(approval);
  const detail = [command, diff].flatMap((text) => text?.trimEnd().split('\n') ?? []);
  return [
    summary,
    ...(question && question !== summary ? [question] : []),
    ...detail.map((line) => `  ${line}`),
    ...options.map((option, index) => `  ${isNumbered ? `${index + 1}.` : '-'} ${option}`),
    ...(always ? [`"always" would also allow, from now on: ${always.replaceAll('\n', '\n  ')}`] : []),
  ];
}

/** When, who and what. Later lines are indented, so that no text can pass for another entry. */
export function formatEntry(entry: ChatEntry, paint: Paint, prefix = ''): string {
  const [label, style, text] = partsOf(entry);
  const [first, ...rest] = stripControls(text).trimEnd().split('\n');
  const head = `${paint('dim', localTime(entry.time))} ${prefix}${paint(style, label.padEnd(LABEL_WIDTH))} ${first}`;
  return [head, ...rest.map((line) => line && `    ${line}`)].join('\n');
}

function partsOf(entry: ChatEntry): [label: string, style: Style, text: string] {
  switch (entry.type) {
    case 'message':
      return [...speakerOf(entry), messageText(entry)];
    case 'turn':
      return ['oct', 'red', describeEntry(entry)];
    case 'compaction':
      return ['oct', 'magenta', [describeEntry(entry), entry.summary ?? ''].join('\n')];
    case 'approval': {
      if (entry.state !== 'pending') return ['oct', 'yellow', describeEntry(entry)];
      const answers = entry.kind === 'tool' ? `allow|${entry.always ? 'always|' : ''}deny` : 'TEXT';
      const how = `oct-session answer -s ${entry.session} ${entry.id} ${answers}`;
      return ['asks', 'yellow', [...approvalLines(entry), how].join('\n')];
    }
  }
}

export function messageText({ stage, text, cutShort }: Message): string {
  return `${stage ? `[${stage}] ` : ''}${text}${cutShort ? ' [cut short]' : ''}`;
}

/** Steers that a stop took back before the agent had read them. */
export function withdrawnLines(withdrawn: Message[]): string[] {
  return withdrawn.map(({ text }) => `The agent never read this message, and it was withdrawn:\n${text}`);
}

function speakerOf({ role, progress }: Message): [string, Style] {
  if (role === 'assistant') return progress ? ['progress', 'dim'] : ['agent', 'green'];
  return role === 'user' ? ['you', 'cyan'] : ['oct', 'yellow'];
}
