import { completeCommand, usageOf, type CommandHelp } from '../../chat/slash-commands.js';
import { choice } from '../text/frame.js';
import { fit, span, spread, type Line } from '../text/line.js';
import { THEME } from '../theme.js';
import { completePath, findAttachCommand } from './attach-path.js';

interface Suggestion {
  /** The text that replaces the draft when this suggestion is accepted. */
  text: string;
  label: string;
  summary: string;
}

const LABEL_COLUMNS = 26;

/** The menu of slash commands, and of paths after `/attach`. */
export class Completion {
  #draft = '';
  #suggestions: Suggestion[] = [];
  #chosen = 0;

  get chosen(): Suggestion | undefined {
    return this.#suggestions[this.#chosen];
  }

  /** Updates the suggestions if the draft has changed. A closed menu stays closed until then. */
  update(draft: string, commands: readonly CommandHelp[]): void {
    if (draft === this.#draft) return;
    this.#draft = draft;
    this.#chosen = 0;
    this.#suggestions = suggest(draft, commands);
  }

  close(): void {
    this.#suggestions = [];
  }

  move(step: -1 | 1): void {
    this.#chosen = (this.#chosen + step + this.#suggestions.length) % this.#suggestions.length;
  }

  render(width: number, height: number): Line[] {
    const first = Math.max(0, this.#chosen - height + 1);
    return this.#suggestions.slice(first, first + height).map(({ label, summary }, index) => {
      const isChosen = first + index === this.#chosen;
      const name = [span(label, isChosen ? THEME.selected : THEME.plain)];
      const row = summary ? [...fit(name, LABEL_COLUMNS), span(` ${summary}`, THEME.muted)] : name;
      const below = index === height - 1 ? this.#suggestions.length - first - height : 0;
      return spread(
        [span('  '), ...choice(row, isChosen)],
        below > 0 ? [span(`↓ ${below} more`, THEME.muted)] : [],
        width,
      );
    });
  }
}

function suggest(draft: string, commands: readonly CommandHelp[]): Suggestion[] {
  const attach = findAttachCommand(draft);
  if (attach?.argument) {
    const paths = completePath(attach.argument).filter((path) => path !== attach.argument);
    return paths.map((path) => ({ text: `${draft.slice(0, attach.start)}/attach ${path}`, label: path, summary: '' }));
  }
  return completeCommand(commands, draft).map((command) => ({
    text: `/${command.name}${command.argument ? ' ' : ''}`,
    label: usageOf(command),
    summary: command.summary,
  }));
}
