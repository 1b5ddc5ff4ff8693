import { thisBuild } from '../../config/installation.js';
import { ERRORS, EXIT, hasCode, OctError, toErrorRecord, type ExitCode } from '../../protocol/errors.js';
import type { Command, CommandGroup, OptionTable } from './command.js';
import { finishOutput, print, tell } from './output.js';
import { parseArguments, valuedOption } from './parse.js';

const BUILT_IN: OptionTable = {
  help: { type: 'boolean', alias: 'h', describe: 'Show this help' },
  version: { type: 'boolean', describe: 'Show the version' },
};

/** Runs a command with this process's arguments, and then exits. */
export function run(command: Command | CommandGroup): void {
  let failure: ExitCode | undefined;
  const exit = (code: ExitCode): void => {
    process.exitCode = failure ?? code;
    // The exit is explicit because open connections would keep the process alive.
    void finishOutput().then(() => process.exit());
  };
  const fail = (error: unknown): void => {
    // Printing the first error can itself fail, for example on a full disk, so a second error is not printed.
    if (failure !== undefined) process.exit(failure);
    const { code, message } = toErrorRecord(error);
    failure = ERRORS[code].exit;
    tell(`${command.name}: ${message}`);
    exit(failure);
  };
  process.on('uncaughtException', fail);
  for (const stream of [process.stdout, process.stderr])
    stream.on('error', (error) => isClosedPipe(error) || fail(error));
  execute(command, command.name, process.argv.slice(2)).then((code) => exit(code ?? EXIT.done), fail);
}

/** `name` is the command as it was typed, for help. */
export async function execute(command: Command | CommandGroup, name: string, argv: string[]): Promise<ExitCode | void> {
  if ('verbs' in command) return executeVerb(command, name, argv);
  if (command.unparsed) return command.run({}, argv);
  const { options, words } = parseArguments({ ...command.options, ...BUILT_IN }, argv);
  if (options.help) return printHelp(command, name);
  if (options.version) return print(thisBuild().version);
  if (command.words === undefined && words.length > 0) {
    throw new OctError('invalid', `"${words[0]}" is not expected here; see ${name} --help.`);
  }
  if (command.endsWithReader) {
    process.stdout.on('error', (error) => isClosedPipe(error) && process.exit());
  }
  return command.run(options, words);
}

/** Options may come before the verb, as in `oct-session -s work show`. */
async function executeVerb(group: CommandGroup, name: string, argv: string[]): Promise<ExitCode | void> {
  const anyOption = Object.assign({}, ...group.verbs.map((verb) => verb.options), BUILT_IN) as OptionTable;
  let index = 0;
  while (argv[index]?.startsWith('-')) index += valuedOption(anyOption, argv[index]!) ? 2 : 1;
  const word = argv[index];
  const verb = group.verbs.find((candidate) => candidate.name === word);
  if (verb) return execute(verb, `${name} ${verb.name}`, argv.toSpliced(index, 1));

  const { options } = parseArguments(anyOption, argv.slice(0, index));
  if (options.help) return printHelp(group, name);
  if (options.version) return print(thisBuild().version);
  const fallback = word === undefined && group.verbs.find((candidate) => candidate.name === group.defaultVerb);
  if (fallback) return execute(fallback, name, argv);
  const verbs = group.verbs.map((candidate) => candidate.name).join(', ');
  throw new OctError('invalid', `${word ? `There is no verb "${word}"` : 'A verb is missing'}; use one of ${verbs}.`);
}

function isClosedPipe(error: unknown): boolean {
  return hasCode(error, 'EPIPE', 'ECONNRESET');
}

async function printHelp(command: Command | CommandGroup, name: string): Promise<void> {
  print(await (await import('./help.js')).helpText(command, name));
}
