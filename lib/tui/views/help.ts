import { usageOf, type CommandHelp } from '../../chat/slash-commands.js';
import { prefixLines, span, type Line } from '../text/line.js';
import { wrapText } from '../text/wrap.js';
import { THEME } from '../theme.js';
import { Pager } from './pager.js';

type Row = [keys: string, effect: string];

const KEY_COLUMNS = 28;

const KEYS: Record<string, Row[]> = {
  Talking: [
    ['enter', 'Send the message; during a turn, it steers the agent'],
    ['esc', 'Stop the turn'],
    ['alt+v, F9, ctrl+v', 'Attach the image in the clipboard'],
    ['ctrl+c', 'Clear the draft, or stop the turn; press twice to quit'],
    ['ctrl+d', 'Leave, when nothing is typed'],
  ],
  Looking: [
    ['pgup, pgdn, wheel', 'Scroll; shift+↑ and shift+↓ by a line'],
    ['ctrl+home, ctrl+end', 'Go to the first message, or to the latest'],
    ['ctrl+o', 'Show steps, summaries, long messages or an approval in full'],
    ['F2, alt+s', 'Open a step’s output, or a turn’s diff'],
    ['ctrl+r', 'Recall: search all that the agent has seen'],
    ['ctrl+s', 'Sessions'],
    ['shift+drag', 'Select text'],
    ['ctrl+l, ctrl+z', 'Redraw the screen; suspend the program'],
  ],
  'In recall': [
    ['ctrl+t', 'All words, best match, pattern or digest'],
    ['tab, ctrl+o', 'Step through common filters; set any filter'],
    ['ctrl+r', 'This session, or all conversations'],
    ['enter', 'Open a hit; again, see it in its conversation'],
  ],
  Writing: [
    ['shift+enter, ctrl+j', 'New line; also alt+enter, or \\ and enter'],
    ['↑, ↓', 'Move by a line, then through earlier messages'],
    ['ctrl+a, ctrl+e', 'Start and end of the line'],
    ['alt+b, alt+f', 'Back and forward a word; also ctrl+← and ctrl+→'],
    ['ctrl+w, alt+d', 'Cut the word before, the word after'],
    ['ctrl+u, ctrl+k', 'Cut to the start, to the end of the line'],
    ['ctrl+y, ctrl+_', 'Put back what was cut; undo'],
    ['ctrl+g', 'Write in $EDITOR'],
    ['tab', 'Complete a command, or a path after @'],
  ],
};

export function helpView(commands: readonly CommandHelp[]): Pager {
  const commandRows = commands.map((command): Row => [usageOf(command), command.summary]);
  const sections = Object.entries({ ...KEYS, Commands: commandRows });
  return new Pager('Help', (width) => sections.flatMap((section) => renderSection(section, width)).slice(1));
}

function renderSection([title, rows]: [string, Row[]], width: number): Line[] {
  const lines = rows.flatMap(([keys, effect]) => {
    const label = span(`  ${keys}`.padEnd(KEY_COLUMNS), THEME.code);
    if (width >= 2 * KEY_COLUMNS) return prefixLines(wrapText(effect, width - KEY_COLUMNS), label);
    return [[span(label.text.trimEnd(), label.style)], ...prefixLines(wrapText(effect, width - 4), span('    '))];
  });
  return [[], [span(title, THEME.strong)], ...lines];
}
