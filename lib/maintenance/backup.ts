// A backup is a private folder laid out like $OCT_HOME, without the files that the daemon can recreate.
import fs from 'node:fs';
import path from 'node:path';
import { octPaths, realFolder, type OctPaths } from '../config/paths.js';
import { messageOf, OctError } from '../protocol/errors.js';
import { backUpDatabase } from '../store/backup.js';
import { checkDatabase } from '../store/check.js';
import { lockFile } from '../store/file-lock.js';
import { timeStamp } from '../store/snapshot.js';
import { runArchiveJob } from './archive/automatic.js';
import { withWriteLock } from './archive/lock.js';

const ARCHIVE_LOCKS = ['lock', 'write.lock'];

interface BackupReport {
  path: string;
  sessions: number;
  /** Transcripts that could not be copied into the archive first. */
  failures: string[];
}

/** Writes the backup elsewhere and then renames it, so that the folder appears only when it is complete. */
export async function backUp(folder: string, env: NodeJS.ProcessEnv): Promise<BackupReport> {
  const paths = octPaths(env);
  const target = path.join(realFolder(path.dirname(path.resolve(folder))), path.basename(path.resolve(folder)));
  if (!fs.existsSync(paths.database)) throw new OctError('not_found', `There is no ${paths.database} to back up.`);
  if (fs.existsSync(target) && !(fs.statSync(target).isDirectory() && fs.readdirSync(target).length === 0)) {
    throw new OctError('invalid', `${target} already exists; name a new or empty folder.`);
  }
  if (target.startsWith(realFolder(paths.archive) + path.sep)) {
    throw new OctError('invalid', `${target} is inside the archive; name another folder.`);
  }
  return withStaging(target, async (staging) => {
    const records = await backUpDatabase(paths.database, staging.database);
    const failures = await runArchiveJob({ known: records.flatMap(({ used }) => used) }, env);
    await withWriteLock(env, () => copyFiles(paths, staging));
    fs.renameSync(staging.home, realFolder(target));
    return { path: target, sessions: records.length, failures };
  });
}

/** Replaces the contents of $OCT_HOME with the backup. Returns the folder that now holds the old contents, if any. */
export async function restoreBackup(folder: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const [paths, backup] = [octPaths(env), octPaths({ OCT_HOME: path.resolve(folder) })];
  if (!fs.statSync(backup.home, { throwIfNoEntry: false })?.isDirectory() || !fs.existsSync(backup.database)) {
    throw new OctError('invalid', `${backup.home} is not a backup; name a folder that "oct backup" made.`);
  }
  fs.mkdirSync(paths.home, { recursive: true, mode: 0o700 });
  const lock = await lockFile(paths.lock);
  if (!lock) throw new OctError('busy', 'The daemon is running; stop it with "octd stop", and run this again.');
  try {
    return await withStaging(path.join(paths.home, 'restoring'), async (staging) => {
      const [problem] =
        fs.statSync(backup.database).size > 0 ? await checkDatabase(backup.database) : [`${backup.database} is empty.`];
      if (problem) throw new OctError('invalid', `Nothing was restored. ${problem}`);
      await backUpDatabase(backup.database, staging.database);
      copyFiles(backup, staging);
      return swapIn(staging, paths);
    });
  } finally {
    await lock.close();
  }
}

/** Gives `work` a new private folder beside `target`, and removes what is left of it afterwards. */
async function withStaging<Result>(target: string, work: (staging: OctPaths) => Promise<Result>): Promise<Result> {
  let staging: string | undefined;
  try {
    fs.mkdirSync(path.dirname(target), { recursive: true, mode: 0o700 });
    staging = fs.mkdtempSync(`${target}.part-`);
    return await work(octPaths({ OCT_HOME: staging }));
  } catch (error) {
    if (error instanceof OctError) throw error;
    throw new OctError('failed', `The files could not be copied (${messageOf(error)}); check the disk and the folder.`);
  } finally {
    if (staging) fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** Copies everything except the database. */
function copyFiles(from: OctPaths, to: OctPaths): void {
  for (const part of ['config', 'token', 'archive'] as const) {
    if (fs.existsSync(from[part])) copyPrivately(from[part], to[part], ARCHIVE_LOCKS);
  }
}

/** Each copy keeps its modification time, because the archive uses that to tell whether it is up to date. */
function copyPrivately(source: string, target: string, except: string[] = []): void {
  const stats = fs.statSync(source);
  if (stats.isDirectory()) {
    fs.mkdirSync(target, { mode: 0o700 });
    const names = fs.readdirSync(source).filter((name) => !except.includes(name));
    for (const name of names) copyPrivately(path.join(source, name), path.join(target, name));
    return;
  }
  fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  fs.chmodSync(target, 0o600);
  fs.utimesSync(target, stats.atime, stats.mtimeMs / 1000);
}

function swapIn(staging: OctPaths, { home, database, config, token, archive }: OctPaths): string | undefined {
  const present = [database, `${database}-wal`, `${database}-shm`, config, token, archive].filter((file) =>
    fs.lstatSync(file, { throwIfNoEntry: false }),
  );
  const aside = present.length > 0 ? fs.mkdtempSync(path.join(home, `before-restore-${timeStamp()}-`)) : undefined;
  for (const file of present) fs.renameSync(file, path.join(aside!, path.basename(file)));
  for (const name of fs.readdirSync(staging.home)) fs.renameSync(path.join(staging.home, name), path.join(home, name));
  return aside;
}
