import { once } from 'node:events';
import { hasCode, OctError, type ExitCode } from '../../protocol/errors.js';

/** Runs `oct-VERB` from PATH. */
export async function runForeignVerb(verb: string, args: string[]): Promise<ExitCode> {
  const unknown = new OctError('invalid', `There is no verb "${verb}"; "oct help" lists them.`);
  if (!/^\w[\w.-]*$/.test(verb)) throw unknown;
  try {
    return await runAttached(`oct-${verb}`, args);
  } catch (error) {
    // A folder on PATH that cannot be searched turns "not found" into "not allowed".
    throw hasCode(error, 'ENOENT', 'EACCES') ? unknown : error;
  }
}

/** Lends this process's terminal and streams to a program, and gives its status as a shell would. */
export async function runAttached(program: string, args: string[]): Promise<ExitCode> {
  const [{ spawn }, { constants }] = await Promise.all([import('node:child_process'), import('node:os')]);
  const child = spawn(program, args, { stdio: 'inherit' });
  // The terminal sends these to the child as well, and it decides what they mean.
  for (const signal of ['SIGINT', 'SIGQUIT'] as const) process.on(signal, () => {});
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return (code ?? 128 + constants.signals[signal]) as ExitCode;
}
