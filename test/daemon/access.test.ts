import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import t from 'tap';
import WebSocket from 'ws';
import { buildApp } from '../../daemon/transports/http.js';
import { METHODS } from '../../daemon/methods/table.js';
import { openSocket } from '../../lib/client/local.js';
import { openWebSocket } from '../../lib/client/remote.js';
import { octPaths } from '../../lib/config/paths.js';
import { WatchedSession } from '../support/chat.js';
import { Sandbox } from '../support/sandbox.js';
import { until } from '../support/wait.js';
import { StandIn } from '../support/stand-in.js';
import { TerminalConversation } from '../support/transcript.js';

const sandbox = new Sandbox(t, { publicUrl: 'https://box.example', approvalSeconds: 0.01 });
const agent = new StandIn(sandbox);
agent.onTurn = (turn) =>
  turn.runTool('env', `${turn.process.env.OCT_KEY} ${turn.process.env.TOKEN} needle`).finish('ok');
const SECRET = 'hunter2-hunter2';
await sandbox.output('oct-secret', ['set', 'TOKEN'], { input: SECRET });
const target = await WatchedSession.create(sandbox, { engine: 'claude', name: 'target', secrets: ['TOKEN'] });
const other = await WatchedSession.create(sandbox, { engine: 'claude' });
await target.say('Hello.');
const session = target.id;
const ownKey = (await target.request('session.key')).key;
const otherKey = (await other.request('session.key')).key;
const wrongKey = `oct_owner_${'A'.repeat(43)}`;
const hit = (await target.request('recall.search', { q: 'needle' })).results[0].id;
const { entries } = await target.request('history', { steps: true });
const step = entries.find(({ type }: any) => type === 'step').id;
const { url } = await sandbox.status();

/** For each method: whether a session's own key may call it, and parameters that aim it at `target`. */
const TABLE: Record<string, [who: 'owner' | 'own session', params: object]> = {
  'daemon.status': ['owner', {}],
  'daemon.stop': ['owner', {}],
  'engine.list': ['owner', {}],
  'web.link': ['owner', { session }],
  'audit.list': ['owner', { session }],
  'session.choose': ['owner', {}],
  'session.list': ['owner', {}],
  'conversation.list': ['owner', {}],
  'conversation.projects': ['owner', {}],
  'session.get': ['own session', { session }],
  'session.show': ['own session', { session }],
  'session.usage': ['own session', { session }],
  'session.set': ['owner', { session, permissions: 'full' }],
  'session.pin': ['owner', { session, text: 'x' }],
  'session.key': ['owner', { session }],
  'session.create': ['owner', { cwd: '/' }],
  'session.adopt': ['owner', { conversation: session }],
  'session.handoff': ['owner', { session }],
  'session.fork': ['owner', { session }],
  'session.commands': ['owner', { session }],
  'session.models': ['owner', { session }],
  'session.paths': ['owner', { session, prefix: '' }],
  'session.resume': ['owner', { session }],
  'session.reclaim': ['owner', { session }],
  'session.clear': ['owner', { session }],
  'session.remove': ['owner', { session }],
  'session.stop': ['owner', { session }],
  'session.processes': ['owner', { session }],
  'session.revoke': ['owner', { session }],
  'session.compact': ['owner', { session }],
  'message.send': ['owner', { session, text: 'x' }],
  'turn.get': ['owner', { session }],
  'schema.check': ['owner', { schema: {} }],
  'message.list': ['own session', { session }],
  'step.show': ['own session', { session, id: step }],
  'session.diff': ['owner', { session }],
  history: ['own session', { session }],
  subscribe: ['own session', { session }],
  unsubscribe: ['own session', { session }],
  'approval.answer': ['owner', { session, answer: 'allow' }],
  'agent.ask': ['own session', { session, summary: 'x', question: 'x' }],
  'agent.status': ['own session', { session, message: 'x' }],
  'agent.note': ['own session', { session }],
  'recall.search': ['own session', { session, q: 'needle' }],
  'recall.locate': ['owner', { session, id: hit }],
  'recall.show': ['own session', { session, id: hit }],
  'secret.set': ['owner', { name: 'X', value: 'xxxxxxxx' }],
  'secret.list': ['owner', {}],
  'secret.forget': ['owner', { olderThanMs: 0 }],
  'secret.remove': ['owner', { name: 'TOKEN' }],
  'attachment.write': ['owner', { upload: 'x', data: '' }],
  'attachment.commit': ['owner', { session, files: [] }],
};

/** For each route: who may call it, and a request that aims it at `target`. */
const ROUTES: Record<string, [who: 'anyone' | 'owner' | 'own session', path: string, body?: object]> = {
  'GET /': ['anyone', '/'],
  'GET /assets/:name': ['anyone', '/assets/none.js'],
  'GET /service-worker.js': ['anyone', '/service-worker.js'],
  'GET /manifest.webmanifest': ['anyone', '/manifest.webmanifest'],
  'GET /version.json': ['anyone', '/version.json'],
  'GET /api/push': ['owner', '/api/push'],
  'POST /api/push/subscribe': ['owner', '/api/push/subscribe', {}],
  'POST /api/push/unsubscribe': ['owner', '/api/push/unsubscribe', {}],
  'POST /api/sign-in': ['anyone', '/api/sign-in', {}],
  'POST /api/sign-out': ['owner', '/api/sign-out', {}],
  'GET /session/:id/search': ['own session', `/session/${session}/search?q=needle`],
  'GET /api/sessions/:id/messages': ['own session', `/api/sessions/${session}/messages`],
  'POST /api/sessions/:id/messages': ['owner', `/api/sessions/${session}/messages`, { text: 'x' }],
  'POST /api/sessions/:id/attachments': ['owner', `/api/sessions/${session}/attachments`, {}],
  'GET /api/sessions/:id/attachments': ['own session', `/api/sessions/${session}/attachments?path=/etc/passwd`],
};

const outcome = (request: Promise<unknown>) =>
  request.then(
    () => 'allowed',
    ({ code }) => code,
  );

async function statusOf(method: string, route: string, headers: Record<string, string>, body?: object) {
  const request = http.request(url + route, {
    method,
    agent: false,
    headers: { ...headers, ...(body && { 'content-type': 'application/json' }) },
  });
  const [response] = await once(request.end(body && JSON.stringify(body)), 'response');
  return response.resume().statusCode as number;
}
const bearer = (key: string) => ({ authorization: `Bearer ${key}` });

t.test('the tables are whole', async (t) => {
  t.same([...Object.keys(TABLE), 'ping'].sort(), METHODS.map(({ name }) => name).sort());
  const routes: string[] = [];
  subscribe('fastify.initialization', ({ fastify }: any) =>
    fastify.addHook('onRoute', ({ method, url }: any) => (method === 'HEAD' ? 0 : routes.push(`${method} ${url}`))),
  );
  await buildApp({} as never).ready();
  t.same(Object.keys(ROUTES).sort(), routes.sort());
});

const TRANSPORTS = {
  socket: async () => (await openSocket(octPaths(sandbox.env)))!,
  WebSocket: () => openWebSocket(url),
};

for (const [transport, open] of Object.entries(TRANSPORTS)) {
  t.test(`every method at the ${transport}`, async (t) => {
    const terminal = new TerminalConversation(sandbox).exchange('a', 'b');
    const hellos = [
      undefined,
      {},
      { key: wrongKey },
      { key: otherKey },
      { key: sandbox.ownerKey, only: terminal.id },
      { key: ownKey },
    ];
    const channels = await Promise.all(hellos.map(open));
    const greetings = await Promise.all(
      hellos.map(async (hello, index) => hello && outcome(channels[index]!.request('hello', hello))),
    );
    t.same(greetings, [undefined, 'unauthorized', 'unauthorized', 'allowed', 'allowed', 'allowed']);

    for (const [method, [who, params]] of Object.entries(TABLE)) {
      const outcomes = await Promise.all(
        channels.map((channel) => outcome(channel.request(method as never, params as never))),
      );
      const own = who === 'owner' ? 'forbidden' : 'allowed';
      t.same(outcomes, ['unauthorized', 'unauthorized', 'unauthorized', 'forbidden', 'forbidden', own], method);
    }

    t.same(
      await Promise.all(channels.map((channel) => outcome(channel.request('ping', {})))),
      ['unauthorized', 'unauthorized', 'unauthorized', 'allowed', 'allowed', 'allowed'],
      'any valid key may ping',
    );

    const scoped = channels.at(-1)!;
    for (const [method, params] of [
      ['subscribe', {}],
      ['subscribe', { session, records: true }],
      ['history', { session: 'no-such-session' }],
      ['history', { session: terminal.id }],
      ['recall.search', { q: 'a', all: true }],
      ['recall.search', { q: 'a', scope: 'project' }],
      ['recall.search', { q: 'a', cwd: sandbox.workspace }],
      ['recall.search', { q: 'a', file: terminal.file }],
    ] as const) {
      t.equal(await outcome(scoped.request(method, params)), 'forbidden', `${method} ${Object.keys(params).join()}`);
    }
    t.equal(
      await outcome(channels[4]!.request('hello', { key: sandbox.ownerKey })),
      'invalid',
      'rights are not taken back',
    );
    for (const channel of channels) channel.close();
  });
}

t.test('every route', async (t) => {
  const owner = bearer(sandbox.ownerKey);
  const foreign = [
    { host: 'evil.example' },
    { origin: 'https://evil.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ];
  for (const [name, [who, route, body]] of Object.entries(ROUTES)) {
    const ask = (headers: Record<string, string>, suffix = '') =>
      statusOf(name.split(' ')[0]!, route + suffix, headers, body);
    t.same(
      await Promise.all(foreign.map((headers) => ask({ ...owner, ...headers } as never))),
      [403, 403, 403, 403],
      name,
    );
    if (who === 'anyone') continue;
    const inQuery = `${route.includes('?') ? '&' : '?'}key=${sandbox.ownerKey}`;
    t.same(
      [await ask({}), await ask(bearer(wrongKey)), await ask({}, inQuery), await ask(bearer(otherKey))],
      [401, 401, 401, 403],
      name,
    );
    t.equal((await ask(bearer(ownKey))) === 403, who === 'owner', name);
  }
  const messages = ROUTES['GET /api/sessions/:id/messages']![1];
  t.equal(await statusOf('GET', messages, { ...owner, host: 'box.example', origin: 'https://box.example' }), 200);
  t.equal(await statusOf('GET', messages, { ...owner, host: 'localhost:9999', origin: 'http://localhost:9999' }), 200);

  for (const [headers, status] of [...foreign.map((headers) => [headers, 403]), [bearer(wrongKey), 401]] as [
    never,
    number,
  ][]) {
    const [error] = await once(new WebSocket(`${url}/ws`, { headers }), 'error');
    t.match(error.message, String(status));
  }
});

t.test('a sign-in code works once, and a revoked key loses its connection', async (t) => {
  const code = new URLSearchParams(new URL((await target.request('web.link')).url).hash.slice(1)).get('code');
  const signIn = () => sandbox.fetch('/api/sign-in', { key: null, json: { code } });
  const { key } = (await (await signIn()).json()) as { key: string };
  t.equal((await signIn()).status, 401);
  const browser = await sandbox.connect({ url, key });
  await target.request('web.link', { revoke: true });
  await browser.closed;

  const revoked = (await other.request('session.key')).key;
  await other.request('session.key', { revoke: true });
  for (const gone of [key, revoked]) await t.rejects(sandbox.connect({ key: gone }), { code: 'unauthorized' });
});

t.test("a successor's key searches its predecessor only if the owner shared it, and does no more", async (t) => {
  for (const shareRecall of [false, true]) {
    const { id } = await target.request('session.handoff', { shareRecall });
    const channel = await sandbox.connect({ key: (await target.request('session.key', { session: id })).key });
    t.equal(
      await outcome(channel.request('recall.search', { session, q: 'needle' })),
      shareRecall ? 'allowed' : 'forbidden',
    );
    t.equal(await outcome(channel.request('history', { session })), 'forbidden');
  }
});

t.test('no key or secret is in the logs, the cache or an argument list', async (t) => {
  const keys = [sandbox.ownerKey, ownKey, otherKey, agent.processes[0]!.env.OCT_KEY!];
  sandbox.configure({ notify: ['sh', '-c', `echo ${SECRET} ${ownKey} >&2; exit 1`] });
  await target.say('Again.');
  await until(() => fs.readFileSync(path.join(sandbox.octHome, 'log'), 'utf8').includes('notify: '));
  await target.request('recall.search', { q: `${SECRET} ${ownKey}` });
  const audit = await sandbox.output('oct-session', ['audit']);
  const commandLines = (await sandbox.output('ps', ['-A', '-ww', '-o', 'args'])).replace(/^sh -c echo.*/gm, '');
  await sandbox.stopDaemon();

  const names = fs
    .readdirSync(sandbox.octHome, { recursive: true, encoding: 'utf8' })
    .filter((name) => /^(log|cache)/.test(name));
  const files = names.map((name) => path.join(sandbox.octHome, name)).filter((file) => fs.statSync(file).isFile());
  const texts = [
    audit,
    commandLines,
    JSON.stringify(agent.processes.map(({ args }) => args)),
    ...files.map((file) => fs.readFileSync(file, 'latin1')),
  ];
  t.same(
    [...keys, SECRET].filter((value) => texts.some((text) => text.includes(value))),
    [],
  );
  t.same(
    keys.filter((key) => fs.readFileSync(path.join(sandbox.octHome, 'oct.db'), 'latin1').includes(key)),
    [],
  );
});
