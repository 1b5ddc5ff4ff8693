// RateLimiter and counts. Most lie too high to reach quickly, so the first tests run a daemon in this process and lower them.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import t, { type Test } from 'tap';
import WebSocket from 'ws';
import { createDaemon } from '../../daemon/daemon.js';
import type { Access } from '../../daemon/keys.js';
import { dispatch } from '../../daemon/methods/table.js';
import { RateLimiter, type RateName } from '../../daemon/rate-limiter.js';
import { PendingUploads } from '../../lib/attachments/pending.js';
import { octPaths } from '../../lib/config/paths.js';
import { LIMITS, RATES } from '../../lib/protocol/limits.js';
import { projectRoot, Sandbox } from '../support/sandbox.js';
import { TerminalConversation } from '../support/transcript.js';
import { until } from '../support/wait.js';

const OWNER: Access = { role: 'owner' };

/** Stops the clock that rates go by, and returns what moves it. */
function stopClock(t: Test) {
  let now = 0;
  t.capture(performance, 'now', () => now);
  return (ms: number) => (now += ms);
}

const lower = (t: Test, rate: RateName, most: number) => t.intercept(RATES[rate], 'most', { value: most as never });

async function innerDaemon(t: Test, config: object = {}) {
  const sandbox = new Sandbox(t, { approvalSeconds: 0.001, ...config });
  const daemon = await createDaemon(octPaths(sandbox.env), () => 'http://127.0.0.1');
  sandbox.onClose(() => daemon.sessions.close().then(() => daemon.store.close()));
  const [connection, { signal }] = [{ uploads: new PendingUploads() } as never, new AbortController()];
  const call = (method: string, params: object, access: Access = OWNER): Promise<any> =>
    dispatch(method, params, { daemon, access, caller: {}, transport: 'socket', connection, signal, progress() {} });
  const settings = { cwd: sandbox.workspace, env: sandbox.env };
  const create = async (): Promise<string> => (await call('session.create', settings)).id;
  return { sandbox, daemon, call, create, settings };
}

const outcome = (request: Promise<unknown>) =>
  request.then(
    () => 'ok',
    ({ code, message }) => `${code}: ${message}`,
  );

t.test('an allowance may be used at once, comes back evenly, and is not saved up', async (t) => {
  const pass = stopClock(t);
  const rates = new RateLimiter();
  const left = (spender: string) => {
    for (let spent = 0; ; spent++) {
      try {
        rates.spend('questions', spender);
      } catch {
        return spent;
      }
    }
  };
  t.equal(left('a'), 600);
  t.throws(() => rates.spend('questions', 'a'), { code: 'busy', seconds: 6, message: /600 questions an hour.* 6 s/ });
  for (let other = 0; other < 5000; other++) rates.spend('questions', String(other));
  t.same([left('a'), left('b')], [0, 600]);
  pass(60_000);
  t.equal(left('a'), 10);
  pass(86_400_000);
  t.equal(left('a'), 600);
});

t.test('each method that leaves something behind is refused past its rate', async (t) => {
  const pass = stopClock(t);
  const { sandbox, daemon, call, create, settings } = await innerDaemon(t);
  const session = await create();
  const terminal = new TerminalConversation(sandbox);
  terminal.exchange('Hello.', 'Hello.');
  daemon.store.homes.remember('claude', path.join(sandbox.home, '.claude'));
  const upload = async () => {
    await call('attachment.write', { upload: 'u', data: 'YQ==' });
    await call('attachment.commit', { session, files: [{ upload: 'u', name: 'a' }] });
  };
  const table: [RateName, () => Promise<unknown>][] = [
    ['requests', () => call('session.list', {})],
    ['statuses', () => call('agent.status', { session, message: 'x' })],
    ['questions', () => call('agent.ask', { session, summary: 'x', question: 'x' })],
    ['compactions', () => call('session.compact', { session })],
    ['sessions', create],
    ['sessions', () => call('session.adopt', { conversation: terminal.id, env: settings.env })],
    ['sessions', () => call('session.handoff', { session })],
    ['credentials', () => call('session.key', { session })],
    ['credentials', () => call('web.link', {})],
    ['credentials', () => call('secret.set', { name: 'A', value: 'hunter2' })],
    ['files', upload],
    ['bytes', upload],
    ['bytes', () => call('message.send', { session, text: 'x' })],
    ['messages', () => call('message.send', { session, text: 'x' })],
  ];
  for (const [rate, request] of table) {
    pass(3_600_000);
    const { restore } = lower(t, rate, 2);
    const outcomes = [await outcome(request()), await outcome(request()), await outcome(request())];
    t.match(outcomes, ['ok', 'ok', `busy: The limit is 2 ${RATES[rate].what} a`], rate);
    restore();
  }
});

t.test('a loop uses up only its own allowance, and can be stopped', async (t) => {
  stopClock(t);
  const { call, create } = await innerDaemon(t);
  const [session, other] = [await create(), await create()];
  const agentOf = (id: string): Access => ({ role: 'session', session: id });
  const get = (id: string, access?: Access) => outcome(call('session.get', { session: id }, access));
  lower(t, 'requests', 1);
  t.match(
    [await get(session, agentOf(session)), await get(session.slice(0, 6), agentOf(session))],
    ['ok', 'busy'],
    'by whatever name',
  );
  t.same([await get(other, agentOf(other)), await get(session)], ['ok', 'ok']);
  t.match(
    [await get(session), await get(other), await outcome(call('session.stop', { session }))],
    ['busy', 'ok', 'ok'],
  );
});

t.test('notifications past their rate are left out, and logged', async (t) => {
  stopClock(t);
  const { sandbox, daemon, call, create } = await innerDaemon(t, { notify: ['sh', '-c', 'cat >> notified'] });
  const [session, other] = [await create(), await create()];
  lower(t, 'notifications', 2);
  for (const id of [session, session, session, other])
    await call('agent.ask', { session: id, summary: 'x', question: 'x' });
  const file = path.join(sandbox.octHome, 'notified');
  await until(() => fs.existsSync(file) && fs.readFileSync(file, 'utf8').includes(other));
  await until(() => fs.readFileSync(file, 'utf8').split('\n').length === 4);
  t.equal(fs.readFileSync(daemon.paths.log, 'utf8').match(/notify: The limit is 2 notifications/g)?.length, 1);
});

t.test('counts of sessions, working sessions, keys and secrets', async (t) => {
  const { call, create } = await innerDaemon(t, {
    engines: { echo: { protocol: 'command', command: 'sleep', args: ['60'] } },
  });
  for (const [name, value] of [
    ['sessions', 3],
    ['workingSessions', 2],
    ['keys', 1],
    ['secrets', 2],
    ['allSecretBytes', 20],
  ] as const)
    t.intercept(LIMITS, name, { value: value as never });
  const sessions = [await create(), await create(), await create()];
  await t.rejects(create(), { code: 'too_large', message: 'There may be at most 3 sessions' });

  const send = (session: unknown) => outcome(call('message.send', { session, text: 'Go.' }));
  t.match(await Promise.all(sessions.map(send)), ['ok', 'ok', 'busy: At most 2 sessions work at once']);
  t.equal(await send(sessions[0]), 'ok', 'one that works still queues');
  await call('session.stop', { session: sessions[1] });
  await until(async () => (await send(sessions[2])) === 'ok');

  const key = (revoke: boolean) => outcome(call('session.key', { session: sessions[0], revoke }));
  t.match([await key(false), await key(false), await key(true)], ['ok', /^too_large: .*--revoke/, 'ok']);

  const stored = [];
  for (const value of ['first', 'x'.repeat(16), 'second', 'third', 'first'])
    stored.push(await outcome(call('secret.set', { name: 'A', value })));
  t.match(stored, ['ok', 'too_large', 'ok', 'too_large: oct masks at most 2 secrets of 20 bytes', 'ok']);
  await call('secret.forget', { olderThanMs: 0 });
  t.equal(await outcome(call('secret.set', { name: 'A', value: 'third' })), 'ok', 'forgetting makes room');
});

t.test('at the real limits, strangers and agents are refused and the owner is not', async (t) => {
  const sandbox = new Sandbox(t, { approvalSeconds: 0.001 });
  const session = await sandbox.newSession();
  const { url, socket: address } = await sandbox.status();
  const { key } = await (await sandbox.connect()).request('session.key', { session });
  const untilBusy = async (route: string, init?: RequestInit) => {
    for (let sent = 0; sent < 20_000; sent++) {
      const response = await fetch(url + route, init);
      const { error } = (await response.json()) as any;
      if (response.status === 503) return { sent, wait: Number(response.headers.get('retry-after')), ...error };
    }
  };

  const search = `/session/${await sandbox.newSession()}/search?q=x`;
  const searches = await untilBusy(search, { headers: { authorization: `Bearer ${key}` } });
  t.match(searches, { code: 'busy', message: `refused searches an hour` });
  t.ok(searches.sent >= RATES.refusedSearches.most && searches.message.endsWith(` ${searches.wait} s.`));
  const signIn = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"code":"x"}' };
  t.match(await untilBusy('/api/sign-in', signIn), { code: 'busy', message: 'wrong keys', wait: 1 });
  t.equal((await sandbox.fetch(search)).status, 200);
  const code = (await sandbox.output('oct', ['web'])).match(/code=([\w-]+)/)![1];
  t.equal((await sandbox.fetch('/api/sign-in', { key: null, json: { code } })).status, 200);

  for (const [transport, remote] of [
    [{ path: address }, {}],
    [
      { host: '127.0.0.1', port: Number(new URL(url).port) },
      { url, key: sandbox.ownerKey },
    ],
  ] as const) {
    const early = await sandbox.connect(remote);
    const crowd: net.Socket[] = [];
    while (crowd.length < LIMITS.connections) {
      const socket = net.connect(transport).on('error', () => {});
      crowd.push(socket.resume());
      await once(socket, 'connect');
      // The system's own queue is short.
      if (crowd.length % 100 === 0) (await sandbox.connect(remote)).close();
    }
    const late = await sandbox.connect(remote);
    for (const channel of [early, late]) t.ok(await channel.request('daemon.status', {}));
    await until(() => crowd[0]!.closed);
    t.notOk(crowd.at(-1)!.closed, 'the oldest gave way');
    for (const socket of crowd) socket.destroy();
  }

  const stranger = new WebSocket(`${url}/ws`).on('error', () => {});
  await once(stranger, 'open');
  stranger.send('x'.repeat(LIMITS.frameBytes / 2));
  let answered = false;
  stranger.on('message', () => (answered = true));
  await once(stranger, 'close');
  t.notOk(answered, 'a long frame from a stranger is not read to its end');
});

t.test('the manual states every rate', async (t) => {
  const manual = fs.readFileSync(path.join(projectRoot, 'docs/reliability.md'), 'utf8').toLowerCase();
  for (const { most, per, what } of Object.values(RATES)) {
    const amount = most < 2 ** 30 ? most.toLocaleString('en') : `${most / 2 ** 30} gib`;
    t.match(manual, new RegExp(`^\\| ${what}.*\\| ${amount} an? ${per} `, 'm'), what);
  }
});
