import type { ExitCode } from '../../protocol/errors.js';

export interface Option {
  /** A `list` may be repeated. A `duration`, such as `90s` or `2h`, comes as milliseconds. */
  type: 'boolean' | 'string' | 'list' | 'integer' | 'duration';
  describe: string;
  alias?: string;
  choices?: readonly string[];
  /** The range of an `integer`; from 0 unless said. */
  min?: number;
  max?: number;
  /** That of a `duration` given as a bare number, where there is only one that anybody could mean. */
  unit?: string;
}

export type OptionTable = Record<string, Option>;

type Text<Declared> = Declared extends { choices: readonly (infer Choice)[] } ? Choice : string;

type ValueOf<Declared extends Option> = {
  boolean: boolean;
  string: Text<Declared>;
  list: Text<Declared>[];
  integer: number;
  duration: number;
}[Declared['type']];

export type Options<Table extends OptionTable> = { [Name in keyof Table]?: ValueOf<Table[Name]> };

/** A command is a declaration and a function. Help, completion and the check of the man pages read the former. */
export interface Command<Table extends OptionTable = OptionTable> {
  name: string;
  summary: string;
  /** The words that it takes, as in `[TEXT] [-]`. Without this it takes none. */
  words?: string;
  options: Table;
  /** Takes its arguments as words, options and all, to pass them on. */
  unparsed?: true;
  /** A closed pipe ends it at once. Any other command finishes its work unread, and exits with its own status. */
  endsWithReader?: true;
  /** Returning nothing is success; an error that it throws is printed and sets the exit code. */
  run(options: Options<Table>, words: string[]): Promise<ExitCode | void>;
}

/** A command whose first word chooses what runs. */
export interface CommandGroup {
  name: string;
  summary: string;
  verbs: Command[];
  /** What runs when no verb is given. */
  defaultVerb?: string;
}

export function defineCommand<const Table extends OptionTable>(command: Command<Table>): Command {
  return command as Command;
}
