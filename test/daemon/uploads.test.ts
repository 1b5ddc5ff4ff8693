import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import t from 'tap';
import { uploadFiles } from '../../lib/client/upload.js';
import { Sandbox } from '../support/sandbox.js';

const TEN_MIB = 10 * 2 ** 20;
const png = fs.readFileSync('fixtures/images/red.png');
const box = new Sandbox(t);
const channel = await box.connect();
const { url } = await box.status();

let workspaces = 0;
async function newWorkspace() {
  const cwd = box.mkdir(`my projéct ${workspaces++}`);
  const session = await box.newSession({ cwd });
  return { cwd, session, route: `/api/sessions/${session}/attachments` };
}

type File = [name: string, content: string | Buffer, field?: string];
async function post(route: string, files: File[], key?: string | null) {
  const body = new FormData();
  for (const [name, content, field = 'files'] of files)
    body.append(field, new Blob([content], { type: 'image/gif' }), name);
  const response = await box.fetch(route, { method: 'POST', body, key });
  return { status: response.status, ...((await response.json()) as any) };
}
const get = (route: string, file: string, key?: string) =>
  box.fetch(`${route}?${new URLSearchParams({ path: file })}`, { key });
const several = (length: number) => Array.from({ length }, (_, index): File => ['same.txt', String(index)]);

await t.test('an upload is stored, named in the message, and reaches the agent as a path', async (t) => {
  const { cwd, session, route } = await newWorkspace();
  const { uploaded } = await post(route, [
    ['../../截图 é.png', png],
    ['empty', ''],
  ]);
  const [image, empty] = uploaded;
  t.same(image, { path: image.path, name: '截图 é.png', mimeType: 'image/png', size: png.length });
  t.equal(path.resolve(image.path, '../..'), path.join(cwd, '.oct/attachments'));
  t.equal(fs.readFileSync(empty.path).length, 0);

  const prompt = await box.output('oct-send', ['-s', session, '--refs', '-', 'Look'], { input: image.path });
  t.match(prompt, `Attached file: ${image.path}`);
  t.match(prompt, 'No vision model is configured');
});

await t.test('exactly ten files and exactly 10 MiB pass, at both transports', async (t) => {
  const { session, route } = await newWorkspace();
  const bytes = Buffer.alloc(TEN_MIB, 'not a power of two');
  const { uploaded } = await post(route, [['big', bytes], ...several(9)]);
  t.equal(new Set(uploaded.map((file: any) => file.path)).size, 10);
  const [sent] = await uploadFiles(await box.connect({ url, key: box.ownerKey }), session, [{ name: 'big', bytes }]);
  for (const file of [uploaded[0], sent]) t.ok(fs.readFileSync(file.path).equals(bytes));
});

await t.test('an upload that is refused or broken leaves nothing behind', async (t) => {
  const { cwd, session, route } = await newWorkspace();
  const tooLarge = { status: 413, error: { code: 'too_large' } };
  t.match(await post(route, [...several(1), ['big', Buffer.alloc(TEN_MIB + 1)]]), tooLarge);
  t.match(await post(route, [['huge', Buffer.alloc(3 * TEN_MIB)], ...several(1)]), tooLarge);
  t.match(await post(route, several(11)), tooLarge);
  t.hasStrict(await post(route, []), { status: 400 });
  t.match(await post(route, [...several(1), ['a', 'a', 'file']]), { status: 400, error: { message: /called "file"/ } });
  t.equal((await box.fetch(route, { json: {} })).status, 400);
  t.hasStrict(await post(route, several(1), null), { status: 401 });
  t.hasStrict(await post(route, several(1), (await channel.request('session.key', { session })).key), { status: 403 });
  t.hasStrict(await post('/api/sessions/none/attachments', several(1)), { status: 404 });

  const headers = { authorization: `Bearer ${box.ownerKey}`, 'content-type': 'multipart/form-data; boundary=b' };
  const part = '--b\r\ncontent-disposition: form-data; name="files"; filename="a"\r\n\r\ntext';
  for (const body of [part, `${part}\r\n${part}`, `${part}\r\n--b`, `${part}\r\n--b\r\ncontent-dis`, 'nonsense']) {
    t.equal((await box.fetch(route, { method: 'POST', headers, body })).status, 400, JSON.stringify(body.slice(-16)));
  }
  const dropped = http.request(url + route, { method: 'POST', headers }).on('error', () => {});
  await new Promise((sent) => dropped.write(`${part}\r\n${part}`, sent));
  await box.status();
  dropped.destroy();
  t.ok(await box.status(), 'the daemon outlives a dropped upload');
  t.same(fs.readdirSync(cwd), []);
});

await t.test('chunks add up to a whole file or to none', async (t) => {
  const { cwd, session } = await newWorkspace();
  const own = await box.connect();
  const write = (upload: string, data = 'YQ==') => own.request('attachment.write', { upload, data });
  const commit = (uploads: string[], by = own) =>
    by.request('attachment.commit', { session, files: uploads.map((upload) => ({ upload, name: 'a' })) });

  await write('big', Buffer.alloc(TEN_MIB).toString('base64'));
  await t.rejects(write('big'), { code: 'too_large' });
  await t.rejects(commit(['big']), { code: 'too_large' });

  await write('holed');
  await t.rejects(write('holed', 'not base64!'), { code: 'invalid' });
  await t.rejects(write('holed'), { code: 'invalid' });
  await write('sound');
  await t.rejects(commit(['sound'], channel), /holds no upload/, "another connection's upload");
  await t.rejects(commit(['sound', 'holed']), /base64/);
  await t.rejects(commit(['sound']), /holds no upload/, 'a refused commit frees its uploads');

  const ids = Array.from({ length: 20 }, (_, index) => String(index));
  await Promise.all(ids.map((id) => write(id)));
  await t.rejects(write('one more'), /may hold 20 uncommitted/);
  await t.rejects(commit(ids.slice(0, 11)), /at most 10 attachments/);
  t.same(fs.readdirSync(cwd), []);
});

await t.test('only its own uploads come back from a session, and never as a live document', async (t) => {
  const [{ cwd, route }, other] = [await newWorkspace(), await newWorkspace()];
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>';
  const { uploaded } = await post(route, [
    ['a.png', png],
    ['a.svg', svg],
    ['a.html', '<script>alert(1)</script>'],
  ]);
  const [image, ...documents] = uploaded;
  const response = await get(route, image.path);
  t.equal(response.headers.get('content-type'), 'image/png');
  t.ok(png.equals(Buffer.from(await response.arrayBuffer())));
  for (const { path } of documents) {
    t.has(Object.fromEntries((await get(route, path)).headers), {
      'content-type': 'application/octet-stream',
      'content-disposition': 'attachment',
      'content-security-policy': "sandbox; default-src 'none'",
      'x-content-type-options': 'nosniff',
    });
  }

  const { key } = await channel.request('session.key', { session: other.session });
  t.equal((await get(route, image.path, key)).status, 403);
  t.equal((await get(other.route, image.path)).status, 404);
  const secret = box.write(path.join(cwd, 'private.txt'), 'private');
  t.equal((await get(route, secret)).status, 404);
  fs.rmSync(image.path);
  fs.symlinkSync(secret, image.path);
  t.equal((await get(route, image.path)).status, 404);
});
