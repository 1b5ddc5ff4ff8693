import fs from 'node:fs';
import { basename } from 'node:path';
import t from 'tap';
import { Sandbox } from '../support/sandbox.js';

const png = fs.readFileSync('fixtures/images/red.png');
const box = new Sandbox(t);
await box.newSession();
box.write('shot.png', png);
box.write('-my notes.txt', 'notes');

await t.test('files, stdin and the clipboard are stored byte for byte, in order', async (t) => {
  box.script('xclip', 'case "$*" in *TARGETS*) echo image/png ;; *) cat shot.png ;; esac');
  const args = ['--clipboard', '--name', 'piped.png', '--', '-my notes.txt', '-'];
  const paths = (await box.output('oct-attach', args, { input: png, env: { DISPLAY: ':none' } })).split('\n');
  t.same(
    paths.map((file) => basename(file)),
    ['-my notes.txt', 'piped.png', 'clipboard.png'],
  );
  t.same(
    paths.map((file) => fs.readFileSync(file)),
    [Buffer.from('notes'), png, png],
  );
});

await t.test('its records are what oct-send takes, also through --url', async (t) => {
  const env = { OCT_URL: (await box.status()).url, OCT_KEY: box.ownerKey };
  const records = await box.output('oct-attach', ['--json', 'shot.png', '--name', 'renamed.png'], { env });
  const { path, ...rest } = JSON.parse(records);
  t.same(rest, { name: 'renamed.png', mimeType: 'image/png', size: png.length });
  t.match(await box.output('oct-send', ['--refs', '-', 'Why?'], { input: records }), `Attached file: ${path}`);
  fs.rmSync(path);
  t.match(await box.run('oct-send', ['--refs', '-'], { input: records }), { code: 2, stderr: 'moved or deleted' });
});

await t.test('bad input is named, and nothing is stored', async (t) => {
  const stored = () => fs.readdirSync(`${box.workspace}/.oct/attachments`);
  const before = stored();
  box.write('big.bin', Buffer.alloc(10 * 2 ** 20 + 1));
  const cases: [string[], RegExp][] = [
    [[], /Name a file/],
    [['-'], /give --name/],
    [['shot.png', 'missing.png'], /no file missing.png/],
    [['.'], /is a folder/],
    [['shot.png', 'big.bin'], /"big.bin" is over the limit of 10 MiB/],
    [['/dev/zero'], /over the limit/],
    [Array(11).fill('shot.png'), /at most 10 attachments/],
    [['shot.png', 'shot.png', '--name', 'a'], /names one file/],
  ];
  for (const [args, stderr] of cases) t.match(await box.run('oct-attach', args), { code: 2, stdout: /^$/, stderr });
  t.same(stored(), before);
});
