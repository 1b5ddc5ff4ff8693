// Claude Code files much under the user's name that no person typed.
import { asObject } from '../../protocol/json.js';
import { describeCall } from '../calls.js';
import { tagged, textOf, textsOf } from '../content.js';
import { outputOf, type Saying, type Surroundings } from '../passage.js';
import { withoutReminders } from './outputs.js';

const VENDOR_TEXT =
  /^(?:<(?:local-command-\w+|ide_opened_file|user-prompt-submit-hook)>|\[Request interrupted by user|\[Image(?: could not be processed|: source):|Caveat: The messages below were generated|Tool loaded\.$)/;
const SUMMARY_OPENING =
  /^This session is being continued from a previous conversation[^\n]*?(?:conversation\.\s*$|below:|context\.(?! The (?:summary below|conversation is)))/m;
const SUMMARY_CLOSING =
  /\n(?:If you need specific details from before compaction|(?:Please c|C)ontinue the conversation from where)/;
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&' };

/** The blocks that were typed make one passage. */
export function promptSayings(content: unknown, around: Surroundings): Saying[] {
  const sayings: Saying[] = [];
  const typed: string[] = [];
  for (const text of textsOf(content).map(withoutReminders)) {
    if (!text || VENDOR_TEXT.test(text)) continue;
    const wrapped = unwrap(text, around);
    if (wrapped) sayings.push(wrapped);
    else typed.push(text);
  }
  return typed.length > 0 ? [{ kind: 'typed', text: typed.join('\n') }, ...sayings] : sayings;
}

export function summaryOf(text: string): string {
  const [body = ''] = text.replace(SUMMARY_OPENING, '').split(SUMMARY_CLOSING, 1);
  return withoutReminders(body.trim()).replace(/^Summary:\n/, '');
}

function unwrap(text: string, around: Surroundings): Saying | undefined {
  const tag = /^<([\w-]+)>/.exec(text)?.[1];
  switch (tag) {
    case 'command-name':
    case 'command-message': {
      const command = `${tagged(text, 'command-name')} ${tagged(text, 'command-args')}`.trim();
      // A command that becomes a prompt leads with its message.
      return { kind: 'typed', text: command, aside: tag === 'command-name' };
    }
    case 'bash-input':
      return { kind: 'typed', text: `!${tagged(text, tag)}`, aside: true };
    case 'bash-stdout':
    case 'bash-stderr':
      return ownShellOutput(text, around);
    case 'ide_selection':
      return outputOf(
        describeCall('selection', ''),
        tagged(text, tag).replace(/(?<!\s)\s+This may or may not be related[^\n]*$/, ''),
        false,
      );
    case 'task-notification':
      return notification(text, around);
    default:
      return undefined;
  }
}

function ownShellOutput(text: string, around: Surroundings): Saying {
  const output = unescaped([tagged(text, 'bash-stdout'), tagged(text, 'bash-stderr')].filter(Boolean).join('\n'));
  for (const record of around.earlier('bash-input')) {
    const command = tagged(textOf(asObject(record.message).content), 'bash-input');
    if (command) return outputOf(describeCall('Bash', command), output, false);
  }
  return outputOf(undefined, output, false);
}

/** Background work has ended: a helper's answer, or the fate of a command. */
function notification(text: string, around: Surroundings): Saying {
  const answer = tagged(text, 'result');
  if (answer) return { kind: 'reply', text: unescaped(answer), helper: 'answer' };
  const report = [tagged(text, 'summary'), tagged(text, 'event')].filter(Boolean).join('\n');
  return outputOf(around.call(tagged(text, 'tool-use-id')), unescaped(report), tagged(text, 'status') === 'failed');
}

function unescaped(text: string): string {
  return text.replace(/&(?:lt|gt|amp);/g, (entity) => ENTITIES[entity]!);
}
