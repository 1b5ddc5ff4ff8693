import parser from 'yargs-parser';
import { parseDuration } from '../../protocol/duration.js';
import { OctError } from '../../protocol/errors.js';
import type { Option, Options, OptionTable } from './command.js';

/** These settings keep every argument as the text that was typed, and let an option's value begin with a dash. */
const LITERAL: Partial<parser.Configuration> = {
  'parse-numbers': false,
  'parse-positional-numbers': false,
  'dot-notation': false,
  'camel-case-expansion': false,
  'boolean-negation': false,
  'strip-aliased': true,
  'nargs-eats-options': true,
  'populate--': true,
};

export function parseArguments(table: OptionTable, argv: string[]): { options: Options<OptionTable>; words: string[] } {
  const declared = Object.entries(table);
  const valued = declared.filter(([, { type }]) => type !== 'boolean').map(([name]) => name);
  const { argv: parsed, error } = parser.detailed(argv, {
    string: valued,
    narg: Object.fromEntries(declared.map(([name, { type }]) => [name, type === 'boolean' ? 0 : 1])),
    alias: Object.fromEntries(declared.flatMap(([name, { alias }]) => (alias ? [[name, alias]] : []))),
    configuration: LITERAL,
  });
  if (error) throw new OctError('invalid', `${error.message}; see --help.`);

  const { _: words, '--': literal = [], ...given } = parsed;
  const options: Options<OptionTable> = {};
  for (const [name, value] of Object.entries<unknown>(given)) {
    if (!Object.hasOwn(table, name)) {
      const dashes = name.length === 1 ? '-' : '--';
      throw new OctError('invalid', `There is no option ${dashes}${name}; see --help, or put -- before such text.`);
    }
    options[name] = convert(name, table[name]!, [value].flat().map(String));
  }
  return { options, words: [...words, ...literal].map(String) };
}

/** If `argument` is an option that takes a value, returns the option's name. */
export function valuedOption(table: OptionTable, argument: string): string | undefined {
  return Object.entries(table).find(
    ([name, { type, alias }]) => type !== 'boolean' && (argument === `--${name}` || argument === `-${alias}`),
  )?.[0];
}

function convert(name: string, option: Option, values: string[]): string | string[] | number | boolean {
  const refuse = (expected: string, value: string): never => {
    throw new OctError('invalid', `--${name} takes ${expected}, not "${value}".`);
  };
  const { choices, min = 0, max = Number.MAX_SAFE_INTEGER } = option;
  const texts = choices && option.type === 'list' ? values.flatMap((value) => value.split(',')) : values;
  const unknown = texts.find((text) => choices && !choices.includes(text));
  if (unknown !== undefined) refuse(`one of ${choices!.join(', ')}`, unknown);

  const last = texts.at(-1)!;
  switch (option.type) {
    case 'boolean':
      return true;
    case 'string':
      return last;
    case 'list':
      return texts;
    case 'integer': {
      const range = option.max === undefined ? `${min} up` : `${min} to ${max}`;
      const fits = /^\d+$/.test(last) && Number(last) >= min && Number(last) <= max;
      return fits ? Number(last) : refuse(`a whole number from ${range}`, last);
    }
    case 'duration': {
      const ms = last === '0' ? 0 : parseDuration(/^[\d.]+$/.test(last) ? last + (option.unit ?? '') : last);
      return ms === undefined ? refuse('a duration such as 90s, 15m, 2h or 30d', last) : ms;
    }
  }
}
