import fs from 'node:fs';
import path from 'node:path';
import { octPaths } from '../../config/paths.js';
import { OctError } from '../../protocol/errors.js';
import { lockFile } from '../../store/file-lock.js';

const WRITER_WAIT_MS = 10 * 60_000;

/** Waits for any other writer. Two processes that appended to one copy at once would each add the same bytes. */
export function withWriteLock<Result>(env: NodeJS.ProcessEnv, work: () => Result): Promise<Awaited<Result>> {
  return withLock(env, 'write.lock', WRITER_WAIT_MS, work);
}

/**
 * `oct-archive` waits for automatic copying, but fails at once if another `oct-archive` runs, so that cron jobs do not
 * pile up.
 */
export function withArchiveLock<Result>(env: NodeJS.ProcessEnv, work: () => Result): Promise<Awaited<Result>> {
  return withLock(env, 'lock', undefined, () => withWriteLock(env, work));
}

async function withLock<Result>(
  env: NodeJS.ProcessEnv,
  name: string,
  waitMs: number | undefined,
  work: () => Result,
): Promise<Awaited<Result>> {
  const { archive } = octPaths(env);
  fs.mkdirSync(archive, { recursive: true, mode: 0o700 });
  const lock = await lockFile(path.join(archive, name), waitMs);
  if (!lock) throw new OctError('busy', 'Another oct-archive is running; try again when it is done.');
  try {
    return await work();
  } finally {
    await lock.close();
  }
}
