import fs from 'node:fs';
import path from 'node:path';
import { messageOf, OctError } from '../../protocol/errors.js';

/**
 * Replaces a file atomically, and keeps its mode, its owner and any symbolic link to it. A new file is private, and
 * belongs to the owner of its folder.
 */
export function replaceFile(file: string, text: string): void {
  const exists = fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  const target = exists ? fs.realpathSync(file) : file;
  const staging = `${target}.oct-${process.pid}`;
  try {
    makeFolder(path.dirname(target));
    fs.writeFileSync(staging, text, { mode: 0o600, flush: true, flag: 'wx' });
    copyOwner(exists ? target : path.dirname(target), staging);
    if (exists) fs.chmodSync(staging, fs.statSync(target).mode);
    fs.renameSync(staging, target);
  } catch (error) {
    throw new OctError(
      'failed',
      `${file} cannot be written (${messageOf(error)}); check its disk, and run this again.`,
    );
  } finally {
    fs.rmSync(staging, { force: true });
  }
}

function makeFolder(folder: string): void {
  if (fs.existsSync(folder)) return;
  makeFolder(path.dirname(folder));
  fs.mkdirSync(folder, { mode: 0o700 });
  copyOwner(path.dirname(folder), folder);
}

/** Only root may change a file's owner. */
function copyOwner(from: string, to: string): void {
  const { uid, gid } = fs.statSync(from);
  if (process.geteuid?.() === 0) fs.lchownSync(to, uid, gid);
}
