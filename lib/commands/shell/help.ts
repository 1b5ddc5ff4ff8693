import yargs from 'yargs';
import type { Command, CommandGroup } from './command.js';

/** `name` is the command as typed, such as `oct-session new`. */
export function helpText(command: Command | CommandGroup, name: string = command.name): Promise<string> {
  const help = yargs([])
    .scriptName(name)
    .detectLocale(false)
    .version(false)
    .help(false)
    .wrap(Math.min(process.stdout.columns || 100, 110))
    .updateStrings({ 'Commands:': 'Verbs:' })
    .epilogue(`The manual: man ${name.split(' ')[0]}`);

  if ('verbs' in command) {
    help.usage(`${command.summary}\n\nUsage: $0 VERB [OPTIONS]`);
    for (const verb of command.verbs) help.command(verb.name, verb.summary);
    return help.getHelp();
  }
  help.usage(`${command.summary}\n\nUsage: $0 [OPTIONS] ${command.words ?? ''}`);
  for (const [option, { type, describe, alias, choices }] of Object.entries(command.options)) {
    const takes =
      choices?.join('|') ??
      { boolean: '', integer: 'number', duration: 'duration', string: 'text', list: 'text…' }[type];
    help.option(option, { alias, describe: type === 'boolean' ? describe : `${describe} <${takes}>` });
  }
  return help.getHelp();
}
