import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { checkDatabase } from '../../lib/store/check.js';
import { Database } from '../../lib/store/database.js';
import { FORMAT_VERSION } from '../../lib/store/migrations.js';
import { WatchedSession } from '../support/chat.js';
import { needs } from '../support/needs.js';
import { projectRoot, Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';

const databaseOf = (sandbox: Sandbox) => path.join(sandbox.octHome, 'oct.db');
const fixture = (format: number) => path.join(projectRoot, `fixtures/databases/format-${format}.db`);

for (let format = 1; format <= FORMAT_VERSION; format++) {
  t.test(`a database of format ${format} opens whole`, async (t) => {
    const sandbox = new Sandbox(t);
    fs.copyFileSync(fixture(format), databaseOf(sandbox));
    const sessions = await sandbox.records('oct-session', ['ls']);
    t.strictSame(
      sessions.map(({ name, cwd, engine, generation, pins, secrets }) => ({
        name,
        cwd,
        engine,
        generation,
        pins,
        secrets,
      })),
      [{ name: 'cart', cwd: '/', engine: 'echo', generation: 2, pins: ['Use tabs.'], secrets: ['DEPLOY_TOKEN'] }],
    );
    const messages = (await sandbox.records('oct-tail', ['-s', 'cart'])).filter(({ type }) => type === 'message');
    t.same(
      messages.map(({ role, text }) => [role, text]),
      [
        ['user', 'Größe 你好'],
        ['assistant', 'Größe 你好'],
      ],
    );
    t.match(
      await sandbox.output('oct-send', ['-s', 'cart', 'Is it fixture-secret?']),
      /Use tabs[^]*Größe 你好[^]*Is it (?!fixture)/,
    );
  });
}

t.test('a database from a newer oct, and a damaged one, are refused untouched', async (t) => {
  const sandbox = new Sandbox(t);
  const file = databaseOf(sandbox);
  fs.copyFileSync(fixture(1), file);
  const database = await Database.open(file);
  await database.query(`PRAGMA user_version = ${FORMAT_VERSION + 1}`);
  await database.close();

  for (const [bytes, cause] of [
    [fs.readFileSync(file), /from a newer oct/],
    [Buffer.from('Not a database at all. '.repeat(500)), /is damaged/],
    [fs.readFileSync(fixture(1)).fill(0xff, 4096), /is damaged/],
  ] as const) {
    fs.writeFileSync(file, bytes);
    t.match(await sandbox.run('oct-session', ['ls']), { code: 7, stderr: cause });
    t.match(await checkDatabase(file), [cause]);
    t.ok(fs.readFileSync(file).equals(bytes));
  }
});

t.test('a long removal takes no message, and a stop waits for it', async (t) => {
  const sandbox = new Sandbox(t);
  const session = await sandbox.newSession();
  await sandbox.stopDaemon();
  const database = await Database.open(databaseOf(sandbox));
  await database.query(
    `WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted LIMIT 100000)
     INSERT INTO events SELECT NULL, ?, '', 'message', n, 1, 0, n, '{}' FROM counted`,
    session,
  );
  await database.close();

  const channel = await sandbox.connect();
  const cleared = new Promise((resolve) => (channel.onEvent = ({ type }) => type === 'cleared' && resolve(type)));
  await channel.request('subscribe', { session });
  channel.request('session.remove', { session }).catch(() => {});
  await cleared;
  await t.rejects(channel.request('message.send', { session, text: 'Too late.' }), { code: 'not_found' });
  await sandbox.stopDaemon();
  t.same(await sandbox.records('oct-session', ['ls']), []);
});

t.test('a full disk refuses new work clearly, and loses nothing that the agent said', needs('prlimit'), async (t) => {
  const sandbox = new Sandbox(t);
  const agent = new StandIn(sandbox);
  const session = await WatchedSession.create(sandbox);
  const { pid } = await sandbox.status();
  const limitFiles = (bytes: string) => execFileSync('prlimit', ['--pid', String(pid), `--fsize=${bytes}:`]);
  const send = sandbox.run('oct-send', ['-s', session.id, 'Go.']);
  const turn = await agent.nextTurn();
  await session.event({ type: 'turn', state: 'running' });

  limitFiles('1');
  turn.finish('The answer.');
  t.match(await send, { code: 1, stderr: /oct\.db cannot be written .*free some disk space/ });
  t.match(await sandbox.run('oct-send', ['-s', session.id, 'More.']), { code: 1, stderr: /free some disk space/ });
  t.same(await session.lines(), ['user: Go.']);

  limitFiles('unlimited');
  await session.event({ type: 'turn', state: 'done' });
  t.same(await session.lines(), ['user: Go.', 'assistant: The answer.']);
  t.same(await checkDatabase(databaseOf(sandbox)), []);
});
