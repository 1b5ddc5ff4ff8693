import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { completeCommand, SLASH_COMMANDS, type SlashCommand } from '../../lib/chat/slash-commands.js';

interface CommandMenu {
  list: VNode | false;
  fieldAttributes: Record<`aria-${string}`, string | undefined>;
  /** Handles a key if it is one of the menu's, and returns whether it was. */
  takes: (event: KeyboardEvent) => boolean;
}

/** Suggests the slash commands whose names begin with `text`. */
export function useCommandMenu(text: string, write: (text: string) => void): CommandMenu {
  const [choice, setChoice] = useState({ text, index: 0, dismissed: false });
  const { index, dismissed } = choice.text === text ? choice : { index: 0, dismissed: false };
  const commands = dismissed ? [] : completeCommand(SLASH_COMMANDS, text);
  const chosen = commands[index];
  const complete = ({ name, argument }: SlashCommand): void => write(argument ? `/${name} ` : `/${name}`);

  const takes = ({ key, shiftKey }: KeyboardEvent): boolean => {
    if (!chosen || shiftKey) return false;
    const step = { ArrowDown: 1, ArrowUp: commands.length - 1 }[key];
    if (step !== undefined) setChoice({ text, index: (index + step) % commands.length, dismissed: false });
    else if (key === 'Escape') setChoice({ text, index: 0, dismissed: true });
    else if ((key === 'Tab' || key === 'Enter') && text !== `/${chosen.name}`) complete(chosen);
    else return false;
    return true;
  };

  const list = chosen !== undefined && (
    // Clicking the list must not take the focus from the message box.
    <ul
      id="commands"
      class="commands"
      role="listbox"
      aria-label="Commands"
      onMouseDown={(event) => event.preventDefault()}
    >
      {commands.map((command) => (
        <li
          key={command.name}
          id={`command-${command.name}`}
          role="option"
          aria-selected={command === chosen}
          onClick={() => complete(command)}
        >
          <code>
            /{command.name} <span>{command.argument}</span>
          </code>
          <span>{command.summary}</span>
        </li>
      ))}
    </ul>
  );
  const fieldAttributes = {
    'aria-controls': chosen && 'commands',
    'aria-activedescendant': chosen && `command-${chosen.name}`,
  };
  return { list, fieldAttributes, takes };
}
