import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import sqlite3 from 'sqlite3';
import t from 'tap';
import { MAX_SEARCHES, Searcher } from '../../lib/recall/searcher.js';
import { Sandbox } from '../support/sandbox.js';
import { claude, codex, lines } from './desk.js';

const sandbox = new Sandbox(t);
const LONG = `start ${'filler '.repeat(5000)}finish`;
const cwd = sandbox.workspace;
const at = (minute: number) => ({ timestamp: `2026-05-04T10:0${minute}:00.000Z`, cwd });
const file = sandbox.write(
  path.join(sandbox.home, '.claude/projects/-work/aaaa-1111.jsonl'),
  lines(
    claude.typed('Why does checkout fail?', at(0)),
    { ...claude.call('a', { command: 'go test ./...' }), ...at(1) },
    claude.output('a', '--- FAIL: TestCart\n\x07want 3, got hunter2-secret', { failed: true, ...at(2) }),
    { ...claude.boundary(), ...at(3) },
    claude.reply(LONG, at(4)),
  ),
);
sandbox.write(path.join(sandbox.octHome, 'archive/claude/projects/-work/aaaa-1111.jsonl'), fs.readFileSync(file));
sandbox.write(
  path.join(sandbox.octHome, 'archive/codex/sessions/rollout-2026-05-01T00-00-00-bbbb-2222.jsonl'),
  lines(codex.meta('bbbb-2222'), codex.typed('Another failure')),
);
const recall = (...args: string[]) => sandbox.run('oct-recall', args);

t.test("searches the folder's conversation with no set-up, and prints for reading", async (t) => {
  await sandbox.output('oct-secret', ['set', 'TOKEN'], { input: 'hunter2-secret' });
  const { code, stdout, stderr } = await recall('go test', 'FAIL');
  t.equal(code, 0);
  t.match(stderr, 'aaaa-1111');
  t.equal(
    stdout.replace(/\[\w{13}]/, '[ID]'),
    '2026-05-04 10:02  Bash output  failed  compacted  [ID]\n  > go test ./...\n    --- FAIL: TestCart\n    want 3, got [REDACTED]\n',
  );
  t.match(
    (await recall('-b', '--color', 'always', '-q', '---')).stdout,
    /\n {4}\x1b\[1m\x1b\[33m---\x1b\[39m\x1b\[22m FAIL: TestCart\n$/,
  );
});

t.test('scopes, filters, pages and a hit in full', async (t) => {
  t.same(
    (await sandbox.output('oct-recall', ['--all', '-l', 'fail'])).split('\n').map((row) => row.split(/ {2,}/).slice(1)),
    [
      ['claude', 'aaaa-1111', cwd, 'Why does checkout fail?'],
      ['codex', 'bbbb-2222', '/srv/api', 'Another failure'],
    ],
  );
  const kinds = async (...args: string[]) => (await sandbox.records('oct-recall', args)).map(({ kind }) => kind);
  t.same(await kinds('--cwd', '.', 'fail'), ['tool_output', 'typed']);
  t.same(await kinds('--file', file, '--tool', 'shell', '--until', '2026-05-04T10:01'), ['tool_call']);
  const [, before] = /--before (\w+)/.exec((await recall('--limit', '1', 'fail')).stderr)!;
  t.same(await kinds('fail', '--before', before!), ['typed']);

  const [{ id }] = await sandbox.records('oct-recall', ['finish']);
  const elsewhere = { cwd: sandbox.mkdir('elsewhere') };
  t.match(await sandbox.records('oct-recall', ['--show', id, '-C', '1'], elsewhere), [
    { kind: 'tool_output' },
    { text: LONG },
  ]);
  t.match(await recall('--show', id, '--max-chars', '5'), { stdout: /start\n$/, stderr: /--offset 5\n/ });
});

t.test('a value that was removed stays hidden until it is forgotten', async (t) => {
  const secret = (...args: string[]) => sandbox.run('oct-secret', args, { input: 'TestCart' });
  const isFound = async () => (await recall('TestCart')).code === 0;
  await secret('set', 'OOPS');
  await secret('rm', 'OOPS');
  t.match(await secret('forget'), { code: 2, stderr: '--older-than' });
  t.match(
    [await secret('forget', '--older-than', '1h'), await isFound()],
    [{ stderr: 'Forgot 0 past values.' }, false],
  );
  t.match([await secret('forget', '--older-than', '0'), await isFound()], [{ stderr: 'Forgot 1 past value.' }, true]);
  t.equal((await recall('hunter2')).code, 1, 'one that is still stored is not forgotten');
});

t.test('exit codes and refusals', async (t) => {
  t.match(await recall('absent'), { code: 1, stdout: /^$/ });
  t.match(await recall('-s', 'nobody', 'word'), { code: 4 });
  t.match(await recall('-s', await sandbox.newSession(), 'word'), { code: 1, stderr: 'No transcript was found' });
  const refusals = [
    [[' '], /blank/],
    [['x'.repeat(201)], /200 characters/],
    [['a b c d e f g h i'], /8 terms/],
    [['--limit', '1001', 'a'], /1 to 1000/],
    [['--since', '2026-02-30'], /30d or 2h/],
    [['--before', '?', 'a'], /not a hit's id/],
    [['--file', 'missing', 'a'], /not a file/],
    [['--file', sandbox.write('array.json', '[\n1\n]\n'), 'a'], /no JSON record/],
  ] as const;
  for (const [args, stderr] of refusals) t.match(await recall(...args), { code: 2, stderr });
});

t.test('HTTP, keys and the audit log', async (t) => {
  const channel = await sandbox.connect();
  const { id } = await channel.request('session.adopt', { conversation: 'aaaa-1111', env: sandbox.env });
  const { key } = await channel.request('session.key', { session: id });
  const stranger = await sandbox.newSession();
  const { key: strangersKey } = await channel.request('session.key', { session: stranger });
  const get = (query: string, as?: string | null) => sandbox.fetch(`/session/${id}/search?${query}`, { key: as });

  t.match(await (await get('q=fail&limit=1', key)).json(), {
    results: [{ session: id, engine: 'claude', cwd, kind: 'tool_output', helper: false, failed: true }],
    transcriptFound: true,
    notice: /before=\w{13}/,
  });
  t.match(await (await get('kind=typed&compacted=true', key)).json(), { results: { length: 1 } });
  t.match(await (await get('q=a&maxChars=20001', key)).json(), { error: { code: 'invalid', message: '20000' } });
  const statuses = [await get('q=hunter2-secret'), await get('q=theirs', strangersKey), await get('q=nobody', null)];
  t.same(
    statuses.map(({ status }) => status),
    [200, 403, 401],
  );
  t.match(await sandbox.run('oct-recall', ['--all', 'fail'], { env: { OCT_KEY: key } }), { code: 5 });
  const { url } = await sandbox.status();
  t.match(
    await sandbox.run('oct-recall', ['--url', url, '--file', file, 'a'], { env: { OCT_KEY: sandbox.ownerKey } }),
    { code: 5 },
  );

  const { records } = await channel.request('audit.list', { limit: 1000 });
  t.same(
    records.filter(({ target }) => target === id).map(({ actor, query, allowed }) => [actor, query, allowed]),
    [
      ['owner', '[REDACTED]', true],
      [`session:${stranger}`, 'theirs', false],
      ['unknown', 'nobody', false],
    ],
  );
});

t.test('a search that cannot be audited gives no answer', async (t) => {
  await sandbox.stopDaemon();
  const database = new sqlite3.Database(path.join(sandbox.octHome, 'oct.db'));
  await promisify(database.exec.bind(database))(
    "CREATE TRIGGER jam BEFORE INSERT ON audit BEGIN SELECT RAISE(FAIL, 'jammed'); END",
  );
  await promisify(database.close.bind(database))();
  t.match(await recall('fail'), { code: 1, stdout: /^$/, stderr: 'could not be audited' });
});

t.test('the queue is bounded, and a search whose caller has gone gives up its place', async (t) => {
  const secrets: string[] = [];
  const searcher = new Searcher(
    { directory: sandbox.mkdir('index'), archive: sandbox.mkdir('archive') },
    () => secrets,
    0,
  );
  const job = { action: 'search', request: { q: 'fail' }, scope: { homes: [], file, sessions: {} } } as const;
  const ask = (signal = new AbortController().signal, role = 'session') =>
    searcher.run(job as any, { access: { role }, signal, progress() {} }).then(
      (result: any) => result.results.length,
      (error) => error.code,
    );
  const gone = new AbortController();
  const asked = [ask(gone.signal), ask(gone.signal), ...Array.from({ length: MAX_SEARCHES - 1 }, () => ask())];
  const owner = ask(undefined, 'owner');
  gone.abort();
  t.same(await Promise.all([...asked, ask()]), [
    'cancelled',
    'cancelled',
    ...Array(MAX_SEARCHES - 2).fill(2),
    'busy',
    2,
  ]);
  t.equal(await owner, 2, "a queue full of agents' searches has room for the owner's");
});

t.test('a long transcript, which two threads index, loses no passage', async (t) => {
  const long = new Sandbox(t);
  const filler = 'nothing of note here. '.repeat(3000);
  const records = Array.from({ length: 1000 }, (_, n) => claude.reply(`${filler} landmark-${n % 25}-${n}`));
  long.write('../home/.claude/projects/-srv-shop/long.jsonl', lines(...records));
  const expected = Array.from({ length: 40 }, (_, n) => `landmark-7-${982 - 25 * n}`);
  for (const when of ['while it is indexed', 'from memory', 'after a restart']) {
    if (when === 'after a restart') await long.stopDaemon();
    const hits = await long.records('oct-recall', ['-s', 'long', '--limit', '50', 'landmark-7-']);
    t.same(
      hits.map(({ text }) => /landmark\S+/.exec(text)![0]),
      expected,
      when,
    );
  }
});
