import fs from 'node:fs';
import path from 'node:path';
import t, { type Test } from 'tap';
import { LIMITS } from '../../lib/protocol/limits.js';
import { readClipboardImage } from '../../lib/tui/clipboard.js';
import { PNG } from './images.js';

const BMP = Buffer.concat([Buffer.from('BM'), Buffer.alloc(60)]);
const WAYLAND = { WAYLAND_DISPLAY: 'wayland-test' };
const WSL = { ...WAYLAND, WSL_DISTRO_NAME: 'Debian' };

/** A PATH that holds only these shell scripts, each of which logs its command line. */
function helpers(t: Test, scripts: Record<string, string>) {
  const folder = t.testdir({ png: PNG, bmp: BMP, log: '' });
  for (const [name, body] of Object.entries(scripts)) {
    const script = `#!/bin/sh\nPATH=/usr/bin:/bin; cd '${folder}'; echo "${name} $*" >>log\n${body}\n`;
    fs.writeFileSync(path.join(folder, name), script, { mode: 0o755 });
  }
  return { PATH: folder, calls: () => fs.readFileSync(path.join(folder, 'log'), 'utf8').trim().split('\n') };
}

const offering = (types: string, file: string) =>
  `if [ "$1" = --list-types ]; then echo ${types}; else cat ${file}; fi`;

t.test('Wayland: wl-paste is asked for the best type on offer', async (t) => {
  const { PATH, calls } = helpers(t, { 'wl-paste': offering('text/html image/jpeg image/png', 'png') });
  t.same(await readClipboardImage({ PATH, ...WAYLAND }, 'linux'), { name: 'clipboard.png', bytes: PNG });
  t.same(calls(), ['wl-paste --list-types', 'wl-paste --no-newline --type image/png']);
});

t.test('macOS: pngpaste writes to stdout', async (t) => {
  const { PATH, calls } = helpers(t, { pngpaste: 'cat png' });
  t.same((await readClipboardImage({ PATH }, 'darwin')).bytes, PNG);
  t.same(calls(), ['pngpaste -']);
});

t.test('Windows: PowerShell sends base64', async (t) => {
  const { PATH, calls } = helpers(t, { 'powershell.exe': 'base64 <png' });
  t.same((await readClipboardImage({ PATH }, 'win32')).bytes, PNG);
  t.match(calls().join('\n'), /^powershell.exe -NoProfile -NonInteractive -STA -Command .*Clipboard\]::GetImage.*$/);
});

for (const offered of ['image/bmp', 'image/png']) {
  t.test(`WSL: a bitmap offered as ${offered} falls through to PowerShell`, async (t) => {
    const { PATH } = helpers(t, { 'wl-paste': offering(offered, 'bmp'), 'powershell.exe': 'base64 <png' });
    t.same(await readClipboardImage({ PATH, ...WSL }, 'linux'), { name: 'clipboard.png', bytes: PNG });
  });
}

const FAILURES: [string, Record<string, string>, Record<string, string>, RegExp][] = [
  ['linux', {}, {}, /neither WAYLAND_DISPLAY nor DISPLAY/],
  ['linux', WAYLAND, {}, /needs wl-paste; install wl-clipboard/],
  ['linux', { DISPLAY: ':test' }, {}, /needs xclip; install xclip/],
  ['darwin', {}, {}, /brew install pngpaste/],
  ['linux', WSL, { 'wl-paste': offering('image/bmp', 'bmp') }, /needs powershell.exe/],
  ['linux', { ...WAYLAND, DISPLAY: ':test' }, { 'wl-paste': offering('text/plain', 'log') }, /holds no PNG/],
  ['linux', WAYLAND, { 'wl-paste': 'echo Nothing is copied >&2; exit 1' }, /holds no PNG/],
  ['linux', WAYLAND, { 'wl-paste': 'echo Failed to connect >&2; exit 1' }, /wl-paste could not .*Failed to connect/],
  ['win32', {}, { 'powershell.exe': '' }, /holds no PNG/],
  ['darwin', {}, { pngpaste: `cat png; head -c ${LIMITS.attachmentBytes} /dev/zero` }, /larger than 10 MiB/],
  ['darwin', {}, { pngpaste: 'exec cat /dev/zero' }, /larger than 10 MiB/],
];

for (const [index, [platform, env, scripts, message]] of FAILURES.entries()) {
  t.test(`failure ${index + 1} says what is missing`, async (t) => {
    await t.rejects(readClipboardImage({ PATH: helpers(t, scripts).PATH, ...env }, platform), { message });
  });
}
