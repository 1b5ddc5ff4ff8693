import path from 'node:path';
import { declarationOf, executableVerbs, type Declaration } from '../executables.js';
import type { Command, OptionTable } from '../shell/command.js';
import { valuedOption } from '../shell/parse.js';
import { daemonNames, type Candidate } from './daemon-names.js';

/** Words, or a kind of path for the shell to complete by itself. */
export type Offer = Candidate[] | 'files' | 'folders';

/** What may stand for the last of `line`'s words, which is the one being typed. The first is the command. */
export async function complete(line: string[], ownVerbs: Command[]): Promise<Offer> {
  const [program = '', ...words] = line;
  const [, option, value] = /^(--[\w-]+)=(.*)$/s.exec(words.at(-1) ?? '') ?? [];
  const before = option ? [...words.slice(0, -1), option] : words.slice(0, -1);
  const typed = value ?? words.at(-1) ?? '';
  const executable = path.basename(program);
  const offer = await (executable === 'oct'
    ? offerForOct(ownVerbs, before, typed)
    : offerFor(await declarationOf(executable), before, typed));
  return typeof offer === 'string' ? offer : offer.filter(({ name }) => name.startsWith(typed));
}

async function offerForOct(ownVerbs: Command[], [verb, ...before]: string[], typed: string): Promise<Offer> {
  if (verb === undefined || (verb === 'help' && before.length === 0))
    return [...(await executableVerbs()), ...ownVerbs];
  const declaration = ownVerbs.find(({ name }) => name === verb) ?? (await declarationOf(`oct-${verb}`));
  return offerFor(declaration, before, typed);
}

async function offerFor(declaration: Declaration | undefined, before: string[], typed: string): Promise<Offer> {
  if (!declaration) return 'files';
  const commands = 'verbs' in declaration ? declaration.verbs : [declaration];
  const everyOption = Object.assign({}, ...commands.map(({ options }) => options)) as OptionTable;
  const { words, awaited } = scan(everyOption, before);
  const command = 'verbs' in declaration ? commands.find(({ name }) => name === words[0]) : declaration;
  const options = command?.options ?? everyOption;

  if (awaited) return valuesFor(awaited, options[awaited]?.choices);
  if (typed.startsWith('-') && !before.includes('--')) {
    const declared = Object.entries(options).map(([name, { describe }]) => ({ name: `--${name}`, summary: describe }));
    return [...declared, { name: '--help', summary: 'Show help' }];
  }
  if (command) return wordsFor(command.words ?? '');
  return words.length === 0 ? commands : [];
}

/** The words that are not options or their values, and the option whose value comes next. */
function scan(options: OptionTable, args: string[]): { words: string[]; awaited: string | undefined } {
  const words: string[] = [];
  let awaited: string | undefined;
  for (const argument of args) {
    if (awaited) awaited = undefined;
    else if (argument.startsWith('-')) awaited = valuedOption(options, argument);
    else words.push(argument);
  }
  return { words, awaited };
}

async function valuesFor(option: string, choices: readonly string[] | undefined): Promise<Offer> {
  if (choices) return choices.map((name) => ({ name }));
  if (option === 'session' || option === 'engine' || option === 'secret') return daemonNames(option);
  if (option === 'cwd') return 'folders';
  return ['attach', 'file', 'refs'].includes(option) ? 'files' : [];
}

/** In a usage such as `[ID] allow|deny|TEXT`, what is in lower case is to be typed as it stands. */
async function wordsFor(usage: string): Promise<Offer> {
  if (usage.includes('FILE')) return 'files';
  if (usage.includes('SESSION')) return daemonNames('session');
  if (usage.includes('VENDOR-ID')) return daemonNames('conversation');
  return (usage.match(/[a-z][a-z-]+/g) ?? []).map((name) => ({ name }));
}
