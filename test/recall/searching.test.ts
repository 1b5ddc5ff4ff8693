// What each kind of search finds, through the real daemon.
import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import type { SearchRequest } from '../../lib/protocol/recall.js';
import { Sandbox } from '../support/sandbox.js';
import { claude, codex, Desk, lines } from './desk.js';

const sandbox = new Sandbox(t);
const channel = await sandbox.connect();
const write = (id: string, ...records: object[]) =>
  sandbox.write(path.join(sandbox.home, `.claude/projects/-srv-shop/${id}.jsonl`), lines(...records));
const search = (session: string, request: SearchRequest) => channel.request('recall.search', { session, ...request });
const texts = async (session: string, request: SearchRequest) =>
  (await search(session, request)).results.map(({ text }) => text);

const EDIT = 'Edit /srv/shop/src/cart.py\n-def total():\n-  return 0\n+def total(items):\n+  return sum(items)';
write(
  'work',
  claude.typed('Why is the basket total wrong?'),
  claude.call('r', { file_path: '/srv/shop/src/cart.py' }, 'Read'),
  claude.output('r', 'import decimal'),
  claude.call('t', { command: `cat > notes <<EOF\n${'a note\n'.repeat(60)}EOF\nnpm test && cat src/tax.py` }),
  claude.output('t', 'expected 3\r\ngot 4', { failed: true }),
  claude.call(
    'e',
    {
      file_path: '/srv/shop/src/cart.py',
      old_string: 'def total():\n  return 0',
      new_string: 'def total(items):\n  return sum(items)',
    },
    'Edit',
  ),
  claude.call('g', { command: 'git status' }),
  claude.output('g', 'nothing to commit'),
  claude.reply('The rounding of discounts was at fault.'),
);

t.test('a pattern matches single lines in any case, and a bad one is refused', async (t) => {
  t.same(await texts('work', { regex: '^EXPECTED \\d$' }), ['expected 3\r\ngot 4']);
  t.same(await texts('work', { regex: '3\\s+got' }), []);
  t.same(await texts('work', { regex: '^def total\\(items' }), [EDIT]);
  await t.rejects(search('work', { regex: '(unclosed' }), { code: 'invalid' });
  await t.rejects(search('work', { regex: 'a', q: 'b' }), { code: 'invalid' });
  write('repeats', claude.reply(`${'a'.repeat(50_000)}!`));
  t.same(await texts('repeats', { regex: '^(a+)+$' }), [], 'a pattern that would backtrack for ever');
});

t.test('a phrase is found across two lines of an edit', async (t) => {
  t.same(await texts('work', { q: '"total(items): return sum"' }), [EDIT]);
});

t.test('words that are only in the call find its output, if only outputs are wanted', async (t) => {
  t.same(await texts('work', { q: 'npm test', failed: true }), ['expected 3\r\ngot 4']);
  t.same(await texts('work', { q: 'git status', kind: ['tool_output'] }), ['nothing to commit']);
  t.same(await texts('work', { q: 'git status' }), ['Bash git status']);
});

t.test("an agent's query gives a call and its output as one hit, and reads grep's alternation", async (t) => {
  const { results } = await search('work', { query: 'git status' });
  t.same(
    results.map(({ call, text }) => [call, text]),
    [['Bash git status', 'nothing to commit']],
  );
  const either = (await search('work', { query: 'decimal\\|rounding' })).results.filter(({ close }) => !close);
  t.same(either.map(({ text }) => text).sort(), ['The rounding of discounts was at fault.', 'import decimal']);
});

t.test('a path gives what read or changed that file', async (t) => {
  t.same(await texts('work', { path: 'src/cart.py', oldest: true }), [
    'Read /srv/shop/src/cart.py',
    'import decimal',
    EDIT,
  ]);
  t.same(await texts('work', { path: 'art.py' }), []);
  t.same(
    await texts('work', { path: 'tax.py', kind: ['tool_output'] }),
    ['expected 3\r\ngot 4'],
    'late in a long command',
  );
});

t.test('words that are in no one passage are counted one by one', async (t) => {
  t.same((await search('work', { q: 'Total rounding unheard' })).termCounts, [
    { term: 'Total', passages: 2 },
    { term: 'rounding', passages: 1 },
    { term: 'unheard', passages: 0 },
  ]);
});

t.test('the owner can have a thousand hits, and a list of conversations with no query', async (t) => {
  write('many', ...Array.from({ length: 1001 }, (_, number) => claude.reply(`item ${number}`)));
  t.equal((await texts('many', { q: 'item', limit: 1000 })).length, 1000);
  await t.rejects(search('many', { q: 'item', limit: 1001 }), { code: 'invalid' });
  const { results } = await channel.request('recall.search', { all: true, perConversation: true });
  t.same(
    results.map(({ session }) => session),
    ['many', 'repeats', 'work'],
  );
});

t.test('a turn that was taken back is marked', async (t) => {
  const first = claude.typed('plan: start');
  const answer = claude.reply('started', { parentUuid: first.uuid });
  const dropped = claude.typed('plan: use red', { parentUuid: answer.uuid });
  const red = claude.reply('red it is', { parentUuid: dropped.uuid });
  write('rewound', first, answer, dropped, red, claude.typed('plan: use blue', { parentUuid: answer.uuid }));
  const { results } = await search('rewound', { q: 'plan' });
  t.same(
    results.map(({ abandoned }) => abandoned),
    [undefined, true, undefined],
  );
});

t.test('a very long hit says where its window lies, and opens at the part that answers', async (t) => {
  const filler = 'an ordinary line\n'.repeat(70_000);
  const whole = `${filler}the gearbox overheated\n${filler}`;
  write('long', claude.reply(whole));
  const [hit] = (await search('long', { ask: 'what overheated?' })).results;
  const [{ start, end }] = hit!.cut!.shown as [{ start: number; end: number }];
  t.same([hit!.cut!.length, whole.slice(start, end).includes('gearbox')], [whole.length, true]);
  const show = (request: object) => channel.request('recall.show', { session: 'long', id: hit!.id, ...request });
  t.ok((await show({ query: 'gearbox', maxChars: 2000 })).hit.text.includes('gearbox'));
  let shown = '';
  for (let offset: number | undefined = 0; offset !== undefined;) {
    const page: any = await show({ offset, maxChars: 900_000 });
    [shown, offset] = [shown + page.hit.text, page.nextOffset];
  }
  t.ok(shown === whole, 'its pages make up the whole');
});

t.test('a clock that steps back loses no hit, from a cold index', async (t) => {
  const filler = 'nothing of note here. '.repeat(3000);
  const minuteOf = (number: number) => (number < 40 ? number + 300 : number);
  const numbers = [...Array(200).keys()];
  const dated = (number: number) => ({ timestamp: new Date(Date.UTC(2026, 3, 1, 0, minuteOf(number))).toISOString() });
  write('clock', ...numbers.map((number) => claude.reply(`mark-${number} ${filler}`, dated(number))));
  const found: number[] = [];
  let before: string | undefined;
  do {
    const page = await search('clock', { q: 'mark-', limit: 30, maxChars: 40, before });
    found.push(...page.results.map(({ text }) => Number(/\d+/.exec(text)![0])));
    before = page.next;
  } while (before);
  t.same(
    found,
    numbers.toSorted((a, b) => minuteOf(b) - minuteOf(a)),
  );
  t.match((await texts('clock', { ask: 'where was mark-77?', maxChars: 40 }))[0], /^mark-77 /, 'it is ranked too');
});

t.test("a file that is named is searched whole, even a helper's copy of its parent's history", async (t) => {
  const source = { subagent: { thread_spawn: { parent_thread_id: 'parent' } } };
  const copied = [codex.meta('helper', { forked_from_id: 'parent', source }), codex.typed('an inherited request')];
  const own = { ...codex.reply('its own work'), timestamp: '2026-06-01T00:00:00.000Z' };
  const file = sandbox.write('rollout-2026-05-01T00-00-00-helper.jsonl', lines(...copied, own));
  const hits = await sandbox.records('oct-recall', ['--file', file, 'inherited']);
  t.same(
    hits.map(({ text }) => text),
    ['an inherited request'],
  );
});

t.test('a file of an unknown format is refused', async (t) => {
  const file = sandbox.write('other.jsonl', lines({ speaker: 'me', words: 'hello' }));
  t.match(await sandbox.run('oct-recall', ['--file', file, 'hello']), { code: 2, stderr: /other\.jsonl/ });
});

t.test('a deleted cache is built again for every transcript at once', async (t) => {
  const desk = new Desk(t, { cacheBytes: 0 });
  for (const id of 'abcde') desk.claude(lines(claude.reply(`word ${id}`)), id);
  t.equal(desk.hits('word').length, 5);
  fs.rmSync(desk.cache, { recursive: true });
  t.equal(desk.hits('word').length, 5);
});

t.test('two transcripts that differ only inside a secret give the same answers', async (t) => {
  const secrets = ['zebra-walrus-quartz-77', 'maple-falcon-copper-timber-4'];
  const blanks = Array.from({ length: 70 }, () => claude.reply('a plain filler line\n'.repeat(3200)));
  const records = lines(
    claude.typed('Deploy with SECRET, and mind the zebra'),
    claude.call('a', { command: `${'true; '.repeat(47)}deploy SECRET && cat /keys/SECRET/id` }),
    claude.output('a', `${'log line\n'.repeat(400)}Error: walrus refused SECRET`, { failed: true }),
    claude.reply('The falcon build needs SECRET SECRET SECRET'),
    claude.reply('A maple and a zebra'),
  );
  const words = ['zebra', 'walrus quartz', 'falcon copper', 'maple timber refused', 'deploy'];
  const requests: SearchRequest[] = [
    ...words.flatMap((text) => [
      { q: text },
      { ask: text },
      { ask: text, perConversation: true },
      { query: text, budget: 900 },
    ]),
    ...['a-w|e-f', 'with .{22},', '\\d\\d'].flatMap((text) => [{ regex: text }, { query: text }]),
    ...secrets.map((secret) => ({ path: `${secret}/id` })),
    { digest: true },
  ];
  for (const [size, filler] of Object.entries({ small: '', large: lines(...blanks) })) {
    const [one, other] = secrets.map((secret) => {
      const desk = new Desk(t);
      desk.storeSecrets([secret]);
      desk.claude(filler + records.replaceAll('SECRET', secret));
      return requests.map((request) => desk.search(request));
    });
    t.same(one, other, size);
    t.ok(one!.flatMap(({ results }) => results).length > 20 && one!.at(-1)!.digest!.includes('Deploy'));
  }
});

t.test('a lone surrogate is found by the character that it shows as', async (t) => {
  write('broken', claude.reply('half \ud83d of a pair'));
  t.same(await texts('broken', { q: '"half \ufffd"' }), ['half \ufffd of a pair']);
});
