// Each way to search gives the same hits through the command, HTTP and the socket.
import path from 'node:path';
import t from 'tap';
import { Sandbox } from '../support/sandbox.js';
import { claude, codex, lines } from './desk.js';

const sandbox = new Sandbox(t);
const QUESTION = 'Why do retries exhaust the connection pool?';
const FAILURE = 'Error: pool timeout after 5000 ms';
const ANSWER = 'Each retry leaked a connection, which exhausted the pool.';
const EDIT = 'Edit /srv/shop/src/pool.ts\n-retry()\n+release()';
const LOG = `${'a quiet line\n'.repeat(3000)}the deadlock was in the scheduler\n${'a quiet line\n'.repeat(3000)}`;
sandbox.write(
  path.join(sandbox.home, '.claude/projects/-srv-shop/shop.jsonl'),
  lines(
    claude.typed(QUESTION),
    claude.call('a', { command: 'npm test' }),
    claude.output('a', FAILURE, { failed: true }),
    claude.reply(ANSWER),
    claude.call('b', { file_path: '/srv/shop/src/pool.ts', old_string: 'retry()', new_string: 'release()' }, 'Edit'),
    claude.output('b', 'Updated.'),
    claude.reply(LOG),
    ...Array.from({ length: 120 }, (_, n) => claude.reply(`filler ${n}`)),
  ),
);
sandbox.write(
  path.join(sandbox.home, '.codex/sessions/rollout-2026-05-01T00-00-00-api.jsonl'),
  lines(codex.meta('api'), codex.typed('Book the swimming pool.')),
);
const recall = (...args: string[]) => sandbox.run('oct-recall', ['-s', 'shop', ...args]);
const overHttp = (request: object) => sandbox.fetch(`/session/shop/search?${new URLSearchParams({ ...request })}`);
const texts = (hits: any[]) => hits.map(({ text }) => text);

t.test('every mode, through every interface and in every scope', async (t) => {
  const channel = await sandbox.connect();
  const modes = [
    [['--ask', 'what', 'was', 'leaking?', '--limit', '1'], { ask: 'what was leaking?', limit: 1 }, [ANSWER]],
    [
      ['-E', String.raw`^ERROR.*\d+ ms$|leak(ed|s)`],
      { regex: String.raw`^ERROR.*\d+ ms$|leak(ed|s)` },
      [ANSWER, FAILURE],
    ],
    [['--oldest', 'connection'], { q: 'connection', oldest: true }, [QUESTION, ANSWER]],
    [['--path', 'src/pool.ts', '--kind', 'tool_call'], { path: 'src/pool.ts', kind: ['tool_call' as const] }, [EDIT]],
  ] as const;
  for (const [args, request, expected] of modes) {
    const { results } = await channel.request('recall.search', { session: 'shop', ...(request as object) });
    t.same(texts(results), expected, args.join(' '));
    t.same(((await (await overHttp(request)).json()) as any).results, results);
    for (const scope of [['-s', 'shop'], ['--cwd', '/srv/shop'], ['--all']])
      t.same(await sandbox.records('oct-recall', [...scope, ...args]), results);
  }
  const { digest } = await channel.request('recall.search', { session: 'shop', digest: true });
  t.match(digest, `npm test => ${FAILURE}`);
  t.equal(((await (await overHttp({ digest: true })).json()) as any).digest, digest);
  t.equal((await recall('--digest')).stdout, `${digest}\n`);

  const audited = (await channel.request('audit.list', { session: 'shop' })).records.map(({ query }) => query);
  t.same(
    [...new Set(audited)],
    ['what was leaking?', modes[1][1].regex, 'connection', '--path src/pool.ts', '--digest'],
  );
});

t.test('conversations are listed without a query, by a file, or best first', async (t) => {
  const listed = async (...args: string[]) =>
    (await sandbox.records('oct-recall', ['-l', ...args])).map(({ session }) => session);
  t.same(await listed('--all'), ['api', 'shop']);
  t.same(await listed('--cwd', '/srv/shop'), ['shop']);
  t.same(await listed('--all', '--path', 'pool.ts'), ['shop']);
  t.same(await listed('--all', '--ask', 'the exhausted connection pool'), ['shop', 'api']);
});

t.test('a search with no hit says which term is missing', async (t) => {
  const { code, stdout, stderr } = await recall('connection', 'zebra');
  t.same({ code, stdout }, { code: 1, stdout: '' });
  t.match(stderr, /"connection" 2, "zebra" 0\.\nTry --ask/);
  t.same(((await (await overHttp({ q: 'connection zebra' })).json()) as any).termCounts, [
    { term: 'connection', passages: 2 },
    { term: 'zebra', passages: 0 },
  ]);
});

t.test('bad requests are refused by name', async (t) => {
  const refusals = [
    [['-E', 'a(b'], /pattern/],
    [['--ask', 'x'.repeat(2001)], /2,?000/],
    [['-E', 'a', 'b'], /only one of/],
    [['--ask', 'a', '-E', 'b'], /only one of/],
    [['--digest', 'a'], /only one of/],
    [['--digest', '-l'], /leave out --list/],
    [['--ask', ' '], /blank/],
  ] as const;
  for (const [args, stderr] of refusals) t.match(await recall(...args), { code: 2, stderr });
  for (const request of [{ regex: 'a(b' }, { q: 'a', ask: 'b' }, { q: 'a', digest: true }, { q: 'a', scope: 'world' }])
    t.equal((await overHttp(request)).status, 400);
});

t.test('only the owner may ask for more than 50 hits', async (t) => {
  t.equal((await sandbox.records('oct-recall', ['-s', 'shop', '--limit', '1000', 'filler'])).length, 120);
  const agent = await sandbox.connect({ only: 'shop' });
  const ask = (limit: number) => agent.request('recall.search', { session: 'shop', q: 'filler', limit });
  t.equal((await ask(50)).results.length, 50);
  await t.rejects(ask(51), { code: 'invalid', message: /1 to 50/ });
});

t.test('a hit shows what matched, what changed and where it was cut', async (t) => {
  const painted = async (code: number, ...args: string[]) =>
    [...(await recall('--color', 'always', ...args)).stdout.matchAll(new RegExp(`\x1b\\[${code}m([^\x1b]*)`, 'g'))].map(
      ([, text]) => text,
    );
  t.same(await painted(33, '-E', String.raw`\d+ MS`), ['5000 ms']);
  t.same(await painted(33, '--ask', 'what is the leak', '--limit', '1'), ['leaked']);
  t.same([await painted(31, '--tool', 'Edit'), await painted(32, '--tool', 'Edit')], [['-retry()'], ['+release()']]);
  t.match((await recall('--ask', 'leaking zebra')).stdout, /reply {2}close match/);

  const [, id] = /characters [\d,]+-[\d,]+ of 78,034 {2}\[(\w+)]/.exec((await recall('deadlock')).stdout)!;
  t.match(
    (await recall('--show', id!, '--ask', 'where was the deadlock?', '--max-chars', '1000')).stdout,
    'in the scheduler',
  );
});

t.test('a question can come from a pipe', async (t) => {
  const [best] = await sandbox.records('oct-recall', ['-s', 'shop', '--ask', '-'], {
    input: 'Error: pool timeout after 80 ms\n',
  });
  t.equal(best.text, FAILURE);
});
