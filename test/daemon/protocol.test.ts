import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import fc from 'fast-check';
import split2 from 'split2';
import t from 'tap';
import WebSocket from 'ws';
import { METHODS } from '../../daemon/methods/table.js';
import { LIMITS } from '../../lib/protocol/limits.js';
import { openLog } from '../../lib/runtime/log.js';
import { DEEP_JSON, longRuns } from '../fuzz/oversized.js';
import { cappedEnvironment } from '../support/cap.cjs';
import { lineOf, WatchedSession } from '../support/chat.js';
import { Sandbox } from '../support/sandbox.js';
import { TerminalConversation } from '../support/transcript.js';
import { until } from '../support/wait.js';

// A daemon that hoards what it is sent, or spins on it, dies at the cap and fails the test.
const sandbox = new Sandbox(t, { approvalSeconds: 0.001 }, cappedEnvironment(800, 60));
const { pid, socket: address, url } = await sandbox.status();

async function rawClient(key = sandbox.ownerKey) {
  const socket = net.connect(address).on('error', () => {});
  const frames: any[] = [];
  socket
    .pipe(split2(JSON.parse))
    .on('data', (frame) => frames.push(frame))
    .on('error', () => {});
  const write = (frame: object) => socket.write(`${JSON.stringify(frame)}\n`);
  write({ id: 'hello', method: 'hello', params: { key } });
  await until(() => frames.shift());
  sandbox.onClose(() => socket.destroy());
  return { socket, frames, write };
}

t.test('any line gets an answer, and the connection goes on', async (t) => {
  const { socket, frames, write } = await rawClient();
  const lines = fc.sample(fc.oneof(fc.json(), fc.string({ unit: 'binary' })), { seed: 1, numRuns: 500 });
  const sent = [...lines, ...longRuns(200_000), ...DEEP_JSON, '{"id":1,"method":"__proto__"}']
    .map((line) => line.replace(/[\r\n]/g, ''))
    .filter((line) => line.trim());
  socket.write(`${sent.join('\r\n\n')}\n`);
  write({ id: 'last', method: 'daemon.status' });
  await until(() => frames.length === sent.length + 1);
  t.same(new Set(frames.filter(({ id }) => id !== 'last').map(({ error }) => error.code)), new Set(['invalid']));
  t.hasStrict(
    frames.find(({ id }) => id === 'last'),
    { result: { pid } },
  );
});

t.test('a client that ends its side still gets its answers, and one that has gone is cancelled', async (t) => {
  const session = await WatchedSession.create(sandbox, { engine: 'echo' });
  const piped = await rawClient();
  piped.write({ id: 1, method: 'message.send', params: { session: session.id, text: 'Piped.' } });
  await once(piped.socket.end(), 'close');
  t.hasStrict(piped.frames, [{ id: 1, result: { message: { text: 'Piped.' } } }]);
  await session.event({ type: 'turn', state: 'done' });

  sandbox.configure({});
  const gone = await rawClient();
  gone.write({ id: 1, method: 'agent.ask', params: { session: session.id, summary: 'Ship?', question: 'Now?' } });
  await session.event({ type: 'approval' });
  gone.socket.destroy();
  await session.event({ type: 'approval', state: 'withdrawn' });
  sandbox.configure({ approvalSeconds: 0.001 });
});

t.test('any parameters get a result or a clear refusal', async (t) => {
  const session = await sandbox.newSession();
  const channel = await sandbox.connect();
  const names = METHODS.map(({ name }) => name).filter((name) => !['daemon.stop', 'session.remove'].includes(name));
  const keys =
    'id text name value cwd model engine before after limit q since kind answer message focus file upload data turn conversation'.split(
      ' ',
    );
  const odd = fc.constantFrom(
    '',
    ' ',
    '\0',
    '\ud800',
    '__proto__',
    'constructor',
    '/',
    '/dev/null/x',
    '..',
    -1,
    2 ** 53,
    'x'.repeat(5000),
  );
  const params = fc.dictionary(fc.constantFrom(...keys), fc.oneof(odd, fc.jsonValue({ maxDepth: 1 })), { maxKeys: 2 });
  const faults = [];
  for (const [method, fields, aimed] of fc.sample(fc.tuple(fc.constantFrom(...names), params, fc.boolean()), {
    seed: 2,
    numRuns: 4000,
  })) {
    const error = await channel.request(method, { ...(aimed && { session }), ...fields } as never).then(
      () => {},
      (error) => error,
    );
    if (error && !['invalid', 'not_found', 'conflict', 'too_large', 'busy'].includes(error.code))
      faults.push([method, fields, error.message]);
  }
  t.same(faults, []);
});

t.test('so do long runs and deep nesting, in each kind of field', async (t) => {
  const session = await sandbox.newSession();
  const { socket, frames } = await rawClient();
  const places = [
    ['message.send', 'text'],
    ['message.send', 'env'],
    ['message.send', 'fileRefs'],
    ['agent.status', 'message'],
    ['session.set', 'name'],
    ['recall.search', 'q'],
    ['attachment.commit', 'files'],
  ];
  const wide = JSON.stringify(Array(200_000).fill(0));
  const values = [...longRuns(100_000).map((run) => JSON.stringify(run)), ...DEEP_JSON, wide];
  const faults = [];
  for (const [method, field] of places) {
    for (const [id, value] of values.entries()) {
      const text = method === 'message.send' && field !== 'text' ? '"text":"x",' : '';
      socket.write(`{"id":${id},"method":"${method}","params":{"session":"${session}",${text}"${field}":${value}}}\n`);
    }
    await until(() => frames.length === values.length || socket.closed);
    const isClear = ({ error }: any) => !error || (error.code === 'invalid' && error.message.length < 300);
    faults.push(
      ...frames
        .splice(0)
        .filter((frame) => !isClear(frame))
        .map(({ id, error }) => [field, id, error.code]),
    );
  }
  t.same(faults, []);
  await (await sandbox.connect()).request('session.clear', { session });
  t.equal((await sandbox.status()).pid, pid);
});

t.test('input past a limit is refused at each transport, and a message at the limit passes', async (t) => {
  const session = await WatchedSession.create(sandbox, { engine: 'echo' });
  const post = (json: unknown) => sandbox.fetch(`/api/sessions/${session.id}/messages`, { json });
  const tooLong = await post({ text: 'x'.repeat(LIMITS.messageBytes + 1) });
  t.match(
    [tooLong.status, await tooLong.json()],
    [413, { error: { code: 'too_large', message: String(LIMITS.messageBytes) } }],
  );
  t.equal((await session.say('é'.repeat(LIMITS.messageBytes / 2))).state, 'done');

  const { socket, frames } = await rawClient();
  socket.write(`${'{"id":1,"method":"daemon.status"}'.padEnd(LIMITS.frameBytes)}\n`);
  t.hasStrict(await until(() => frames.shift()), { result: { pid } });
  socket.write('x'.repeat(LIMITS.frameBytes + 1));
  t.match(await until(() => frames[0]), { id: null, error: { code: 'too_large' } });

  const webSocket = new WebSocket(`${url}/ws`, { headers: { authorization: `Bearer ${sandbox.ownerKey}` } }).on(
    'error',
    () => {},
  );
  await once(webSocket, 'open');
  webSocket.send('x'.repeat(LIMITS.frameBytes + 1));
  t.equal((await once(webSocket, 'close'))[0], 1009);
});

t.test("an agent's request is refused at a smaller size, before it is whole", async (t) => {
  const session = await sandbox.newSession();
  const { key } = await (await sandbox.connect()).request('session.key', { session });
  const headers = { authorization: `Bearer ${key}` };
  const refusal = { code: 'too_large', message: String(LIMITS.agentFrameBytes) };
  const tooLong = 'x'.repeat(LIMITS.agentFrameBytes + 1);

  const note = 'x'.repeat(LIMITS.noteCharacters);
  const longest = { session, summary: note, question: note, options: Array<string>(20).fill(note) };
  for (const transport of [{ key }, { key, url }]) {
    const channel = await sandbox.connect(transport);
    for (const _ of [1, 2]) t.hasStrict(await channel.request('agent.ask', longest), { state: 'expired' });
    await t.rejects(channel.request('agent.status', { session, message: tooLong }), refusal);
  }

  const { socket, frames } = await rawClient(key);
  socket.write(tooLong);
  t.match(await until(() => frames[0]), { id: null, error: refusal });

  const webSocket = new WebSocket(`${url}/ws`, { headers }).on('error', () => {});
  await once(webSocket, 'open');
  webSocket.send(tooLong, { fin: false });
  t.match(JSON.parse(String((await once(webSocket, 'message'))[0])), { id: null, error: refusal });

  const post = http.request(`${url}/api/sessions/${session}/messages`, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
  });
  post.on('error', () => {}).write('{');
  t.equal((await once(post, 'response'))[0].statusCode, 403);
  post.destroy();
});

t.test("a listener's own pings and pongs do not add up to a long request", async (t) => {
  const session = await sandbox.newSession();
  const { key } = await (await sandbox.connect()).request('session.key', { session });
  const webSocket = new WebSocket(`${url}/ws`, { headers: { authorization: `Bearer ${key}` } });
  t.teardown(() => webSocket.terminate());
  await once(webSocket, 'open');
  const answer = once(webSocket, 'message');
  const payload = Buffer.alloc(125);
  for (let bytes = 0; bytes < 2 * LIMITS.agentFrameBytes; bytes += payload.length) {
    webSocket.pong(payload);
    webSocket.ping(payload);
    await Promise.race([once(webSocket, 'pong'), answer]);
  }
  webSocket.send(JSON.stringify({ id: 1, method: 'session.get', params: { session } }));
  t.match(JSON.parse(String((await answer)[0])), { id: 1, result: { id: session } });
});

t.test("the owner's long request may follow its hello at once", async (t) => {
  const socket = net.connect(address);
  const hello = JSON.stringify({ id: 1, method: 'hello', params: { key: sandbox.ownerKey } });
  socket.end(`${hello}\n${'{"id":2,"method":"daemon.status"}'.padEnd(4 * LIMITS.agentFrameBytes)}\n`);
  t.hasStrict(await socket.pipe(split2(JSON.parse)).toArray(), [{ id: 1 }, { id: 2, result: { pid } }]);
});

t.test('REST saves a message, pages the chat, and names what is wrong', async (t) => {
  const session = await WatchedSession.create(sandbox, { engine: 'echo', name: 'rest ü' });
  const route = `/api/sessions/${encodeURIComponent('rest ü')}/messages`;
  const answer = async (response: Promise<Response>): Promise<[number, any]> => [
    (await response).status,
    await (await response).json(),
  ];
  const [status, { turn, message }] = await answer(sandbox.fetch(route, { json: { id: 'a', text: 'Hello.' } }));
  t.hasStrict([status, message], [200, { id: 'a', role: 'user', text: 'Hello.' }]);
  await session.ending(turn);

  const [, { messages }] = await answer(sandbox.fetch(`${route}?before=&limit=1`));
  t.same(messages.map(lineOf), ['assistant: Hello.']);
  t.same((await answer(sandbox.fetch(`${route}?before=${messages[0].seq}`)))[1].messages.map(lineOf), ['user: Hello.']);
  const [, { results }] = await answer(sandbox.fetch(`/session/${session.id}/search?q=Hello&budget=2000`));
  t.equal(results.length, 2, 'a budget in the query string is a number');

  for (const [request, expected, cause] of [
    [sandbox.fetch(`${route}?limit=0`), 400, 'limit'],
    [sandbox.fetch(`${route}?limit=1e3`), 400, 'limit'],
    [sandbox.fetch(route, { json: { text: 5 } }), 400, '"text" must be string'],
    [sandbox.fetch(route, { json: { text: 'x', stear: true } }), 400, '"stear" is not a known key'],
    [sandbox.fetch(route, { json: { text: 'x', fileRefs: [{ path: '/etc/passwd' }] } }), 400, 'not an upload'],
    [sandbox.fetch(route, { json: { id: 'a', text: 'Other.' } }), 409, 'another message'],
    [sandbox.fetch(route, { method: 'POST', body: '{', headers: { 'content-type': 'application/json' } }), 400, 'JSON'],
    [sandbox.fetch('/api/sessions/nobody/messages'), 404, 'nobody'],
    [sandbox.fetch('/api/sessions/%zz/messages'), 400, 'url'],
  ] as const) {
    t.match(await answer(request), [expected, { error: { message: cause } }]);
  }
});

t.test('an id with half a character is refused from a client, and is known again in a transcript', async (t) => {
  const session = await WatchedSession.create(sandbox, {});
  await t.rejects(session.send('Hello.', { id: 'x\ud83dy' }), { code: 'invalid', message: /"id" holds half a char/ });
  t.equal((await session.say('Hello.', { id: 'x😀y' })).state, 'done');

  const terminal = new TerminalConversation(sandbox).exchange('Once.', 'Yes.');
  const odd = fs.readFileSync(terminal.file, 'utf8').replaceAll('"uuid":"', '"uuid":"\\ud83d');
  fs.writeFileSync(terminal.file, odd);
  const adopted = await WatchedSession.open(sandbox, await sandbox.output('oct-session', ['adopt', terminal.id]));
  fs.appendFileSync(terminal.file, odd);
  terminal.exchange('Again.', 'No.');
  t.same(await adopted.lines(), ['user: Once.', 'assistant: Yes.', 'user: Again.', 'assistant: No.']);
});

t.test('a subscriber that stops reading is dropped, delays nobody, and catches up by seq', async (t) => {
  const session = await WatchedSession.create(sandbox, { engine: 'echo' });
  const { socket, frames, write } = await rawClient();
  write({ id: 1, method: 'subscribe', params: { session: session.id } });
  await until(() => frames[0]);
  socket.pause().unpipe();

  const count = 2000;
  const message = 'word '.repeat(LIMITS.noteCharacters / 5);
  for (let sent = 0; sent < count; sent += 100) {
    await Promise.all(Array.from({ length: 100 }, () => session.request('agent.status', { message })));
  }
  await once(socket.resume(), 'close');
  const seqs = ({ events }: WatchedSession) => events.flatMap(({ seq }) => seq ?? []);
  t.equal(seqs(session).length, count);
  t.same(seqs(await WatchedSession.open(sandbox, session.id)), seqs(session));
  t.equal((await sandbox.status()).pid, pid);
});

t.test('the log is bounded', async (t) => {
  const folder = sandbox.mkdir('logs');
  const log = openLog(path.join(folder, 'log'), (line) => line);
  for (let line = 0; line < 1000; line++) log(`${line} ${'x'.repeat(10_000)}`);
  const sizes = fs.readdirSync(folder).map((name) => fs.statSync(path.join(folder, name)).size);
  t.equal(sizes.length, 2);
  t.ok(Math.max(...sizes) < 520 * 1024);
});
