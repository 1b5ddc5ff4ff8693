import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { OctError } from '../../protocol/errors.js';

/** Runs `$VISUAL` or `$EDITOR` on the text, as git would: the variable is a shell command. */
export async function editExternally(text: string): Promise<string> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'oct-'));
  const file = path.join(folder, 'message.md');
  try {
    fs.writeFileSync(file, text);
    await runEditor(file);
    return fs.readFileSync(file, 'utf8');
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

async function runEditor(file: string): Promise<void> {
  const onWindows = process.platform === 'win32';
  const editor = process.env.VISUAL || process.env.EDITOR || (onWindows ? 'notepad' : 'vi');
  const child = onWindows
    ? spawn(`${editor} "${file}"`, { stdio: 'inherit', shell: true })
    : spawn('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' });
  const [exitCode, signal] = (await once(child, 'exit')) as [number | null, string | null];
  if (exitCode === 127) throw new OctError('failed', `The editor ${editor} was not found; set EDITOR.`);
  if (exitCode !== 0)
    throw new OctError('failed', `${editor} ended with ${signal ?? exitCode}, so the draft is unchanged.`);
}
