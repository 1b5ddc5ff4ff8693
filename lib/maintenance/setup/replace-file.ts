import fs from 'node:fs';
import path from 'node:path';
import { messageOf, OctError } from '../../protocol/errors.js';

/** Writes it whole or not at all. A link stays a link, a file keeps its mode, and a new one is private. */
export function replaceFile(file: string, text: string): void {
  const exists = fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  const target = exists ? fs.realpathSync(file) : file;
  const staging = `${target}.oct-${process.pid}`;
  try {
    fs.mkdirSync(path.dirname(target), { recursive: true, mode: 0o700 });
    fs.writeFileSync(staging, text, { mode: 0o600, flush: true });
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
