import type { SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import type { ExitCode } from '../protocol/errors.js';

/** Lends this process's terminal and streams to a program, and gives its status as a shell would. */
export async function runAttached(
  program: string,
  args: string[],
  where: Pick<SpawnOptions, 'cwd' | 'env'> = {},
): Promise<ExitCode> {
  const [{ spawn }, { constants }] = await Promise.all([import('node:child_process'), import('node:os')]);
  // The terminal sends these to the child as well, and it decides what they mean.
  for (const signal of ['SIGINT', 'SIGQUIT'] as const) process.on(signal, () => {});
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  // Only now: a signal that came once it ran, but before those were set, would leave it behind.
  const child = spawn(program, args, { ...where, stdio: 'inherit' });
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return (code ?? 128 + constants.signals[signal]) as ExitCode;
}
