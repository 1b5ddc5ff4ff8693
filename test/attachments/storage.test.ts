import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import t, { type Test } from 'tap';
import { safeName } from '../../lib/attachments/file-name.js';
import type { NamedFile } from '../../lib/attachments/limits.js';
import { mediaTypeOf } from '../../lib/attachments/media-type.js';
import { readAttachment, storeAttachments } from '../../lib/attachments/storage.js';

const image = (extension: string) => fs.readFileSync(`fixtures/images/red.${extension}`);
const file = (name: string, content: string | Buffer = 'text') => ({ name, bytes: Buffer.from(content) });
const store = (workspace: string, ...files: NamedFile[]) => storeAttachments(workspace, files, async () => {});
const storedIn = (workspace: string) => fs.readdirSync(path.join(workspace, '.oct/attachments'));
const workspaceOf = (t: Test) => fs.realpathSync(t.testdir());

await t.test('the type comes from the bytes', async (t) => {
  for (const type of ['png', 'gif', 'webp', 'bmp', 'tiff', 'avif', 'heic'])
    t.equal(mediaTypeOf(image(type)), `image/${type}`);
  t.equal(mediaTypeOf(image('jpg')), 'image/jpeg');
  for (const text of ['', 'BMW parts, by price and by year\n', '\uFEFFcafé\r\n', '<svg onload="go()"/>', '<html>']) {
    t.equal(mediaTypeOf(Buffer.from(text)), 'text/plain', JSON.stringify(text));
  }
  t.equal(mediaTypeOf(Buffer.from([0x89, 0x50, 0])), 'application/octet-stream');
});

await t.test('a name is kept as far as it is safe', async (t) => {
  const names = {
    'Écran 截图 👩‍💻 (1).png': 'Écran 截图 👩‍💻 (1).png',
    '.env': '.env',
    '../../.ssh/config': 'config',
    'C:\\Users\\me\\shot.png': 'shot.png',
    'a\nAttached file: b\0': 'a_Attached file: b_',
    '\x1b[2Jgnp\u202e.exe': '_[2Jgnp_.exe',
    '..': 'attachment',
    'folder/': 'attachment',
    '.GIT': 'attachment',
    [`${'界'.repeat(200)}.png`]: `${'界'.repeat(78)}.png`,
  };
  for (const [given, kept] of Object.entries(names)) t.equal(safeName(given), kept);
});

await t.test('any name is stored two levels under the attachments, on one line', async (t) => {
  const workspace = workspaceOf(t);
  const pieces = fc.constantFrom('.', '..', '/', '\\', ' ', '\n', '\0', '\ud800', '😀'.repeat(40), 'a', '.gitignore');
  const names = fc.array(pieces, { maxLength: 6 }).map((parts) => parts.join(''));
  const property = fc.asyncProperty(names, async (name) => {
    const [stored] = await store(workspace, file(name, image('png')));
    const intact = (await readAttachment(stored!)).equals(image('png'));
    return intact && /^\.oct\/attachments\/[\w-]+\/[^/\n]+$/.test(path.relative(workspace, stored!.path));
  });
  await t.resolves(fc.assert(property, { seed: 5, numRuns: 100 }));
});

await t.test('two files of one name stay two, and git sees neither', async (t) => {
  const workspace = workspaceOf(t);
  const git = (...args: string[]) => execFileSync('git', args, { cwd: workspace, env: { PATH: process.env.PATH } });
  git('init', '-q', '-b', 'main');
  const stored = await store(workspace, file('.gitignore', '!*'), file('.gitignore', '!a'));
  const contents = stored.map(({ path }) => fs.readFileSync(path, 'utf8'));
  t.same(contents, ['!*', '!a']);
  t.equal(String(git('status', '--porcelain')), '');
});

await t.test('an image gets the extension by which an agent knows it', async (t) => {
  const [stored] = await store(workspaceOf(t), file('pasted', image('png')));
  t.match(stored, { name: /^pasted$/, path: /\/pasted\.png$/, mimeType: /^image\/png$/ });
});

await t.test('a failure keeps no file', async (t) => {
  const workspace = workspaceOf(t);
  const refuse = () => Promise.reject(new Error('database or disk is full'));
  await t.rejects(storeAttachments(workspace, [file('a'), file('b')], refuse), /disk is full/);
  t.same(storedIn(workspace), ['.gitignore']);
  await t.rejects(store(path.join(workspace, 'gone'), file('a')), /check that .*gone is a writable folder/);
});

await t.test('links in a workspace lead nowhere', async (t) => {
  const link = (target: string) => t.fixture('symlink', target);
  const root = fs.realpathSync(
    t.testdir({
      outside: { precious: 'kept' },
      first: { '.oct': link('../outside') },
      second: { '.oct': { attachments: link('../../outside') } },
      third: { '.oct': { attachments: { '.gitignore': link('../../../outside/precious') } } },
      alias: link('third'),
    }),
  );
  await t.rejects(store(path.join(root, 'first'), file('a')), { code: 'conflict' });
  await t.rejects(store(path.join(root, 'second'), file('a')), { code: 'conflict' });
  const [stored] = await store(path.join(root, 'alias'), file('precious'));
  t.same(fs.readdirSync(path.join(root, 'outside')), ['precious']);
  t.equal(fs.readFileSync(path.join(root, 'outside/precious'), 'utf8'), 'kept');
  t.equal(String(await readAttachment(stored!)), 'text', 'the workspace itself may be a link');

  fs.rmSync(path.dirname(stored!.path), { recursive: true });
  fs.symlinkSync(path.join(root, 'outside'), path.dirname(stored!.path));
  await t.rejects(readAttachment(stored!), { code: 'not_found' });
});
