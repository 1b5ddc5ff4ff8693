// The daemon's search thread lives long, and must never answer from a file as it was.
import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { CLOCK_TICK_MS } from '../../lib/transcripts/file.js';
import { Sandbox } from '../support/sandbox.js';
import { until } from '../support/wait.js';
import { claude, codex, Desk, lines } from './desk.js';

const sandbox = new Sandbox(t);
const channel = await sandbox.connect();
const home = path.join(sandbox.home, '.claude');
const place = (name: string) => path.join(home, 'projects', name, `${name}.jsonl`);
const said = (text: string) => lines(claude.reply(text));
const found = async (q: string, scope: object = { all: true }) =>
  (await channel.request('recall.search', { ...scope, q, limit: 1 })).results.map(({ text }) => text);

/** Nothing is remembered of a file or a folder that has only just changed. */
async function remembered(file: string) {
  await until(() => [file, path.dirname(file)].every((each) => Date.now() - fs.statSync(each).ctimeMs > CLOCK_TICK_MS));
  await found('nothing');
}

t.test('text is found the moment that it is written, every time', async (t) => {
  const file = sandbox.write(place('live'), said('first'));
  await remembered(file);
  const missed = [];
  for (let n = 0; n < 200; n++) {
    fs.appendFileSync(file, said(`note-${n}.`));
    if ((await found(`note-${n}.`)).length === 0) missed.push(n);
  }
  t.same(missed, []);
});

t.test('an edit in place', async (t) => {
  const text = said('apple');
  const file = sandbox.write(place('edited'), text);
  await remembered(file);
  t.same(await found('apple'), ['apple']);
  fs.writeFileSync(file, text.replace('apple', 'mango'), { flag: 'r+' });
  t.same([await found('apple'), await found('mango')], [[], ['mango']]);
});

t.test('a file whose first record, written later, takes it into or out of the search', async (t) => {
  const rollout = sandbox.write(path.join(sandbox.home, '.codex/sessions/rollout-2026-05-01T00-00-00-late.jsonl'), '');
  await remembered(rollout);
  fs.appendFileSync(rollout, lines(codex.meta('late', { source: { subagent: 'review' } }), codex.reply('inner step')));
  t.same(await found('inner step'), [], "it is a helper's");

  const [file, shop] = [sandbox.write(place('late'), ''), { cwd: '/srv/shop' }];
  await remembered(file);
  await found('nothing', shop);
  fs.appendFileSync(file, said('latecomer'));
  t.same(await found('latecomer', shop), ['latecomer']);
});

t.test('a file that is rewritten with another workspace moves there', async (t) => {
  const [from, to] = [{ cwd: '/srv/from' }, { cwd: '/srv/elsewhere' }];
  const [file, moved] = [place('moved'), lines(claude.reply('nomad', to))];
  for (const first of [from, to]) {
    await remembered(sandbox.write(file, lines(claude.reply('nomad', from))));
    t.same(await found('nomad', from), ['nomad']);
    await found('nothing');
    fs.writeFileSync(file, moved);
    const expected = first === to ? ['nomad'] : [];
    t.same([await found('nomad', first), await found('nomad', first)], [expected, expected], first.cwd);
    await found('nothing');
  }
});

t.test("a fork's copy counts once its parent has lost the original", async (t) => {
  const rollout = (id: string) => path.join(sandbox.home, `.codex/sessions/rollout-2026-05-01T00-00-00-${id}.jsonl`);
  const [meta, original] = [codex.meta('stem'), codex.reply('heirloom')];
  sandbox.write(rollout('stem'), lines(meta, original));
  const fork = lines(codex.meta('twig', { forked_from_id: 'stem' }), codex.reply('heirloom'), codex.reply('its own'));
  await remembered(sandbox.write(rollout('twig'), fork));
  t.same(await found('heirloom'), ['heirloom']);
  fs.writeFileSync(rollout('stem'), lines(meta));
  t.same(await found('heirloom'), ['heirloom']);
});

t.test("a fork's copy counts once its parent is rewritten larger", async (t) => {
  const desk = new Desk(t);
  const later = Date.UTC(2026, 6);
  const [meta, original] = [codex.meta('trunk'), codex.reply('keepsake')];
  const own = (text: string) => ({ ...codex.reply(text), timestamp: new Date(later).toISOString() });
  desk.codex(lines(meta, original), 'trunk');
  desk.codex(lines(codex.meta('twig', { forked_from_id: 'trunk' }), original, own('own 1'), own('own 2')), 'twig');
  desk.search({ q: 'own', limit: 1 });
  desk.codex(lines(meta, codex.reply('something else, and longer')), 'trunk');
  t.same(desk.texts('keepsake'), ['keepsake']);
});

t.test('a rollout that was searched as a file while it was too empty to tell its vendor', async (t) => {
  const file = sandbox.write(path.join(sandbox.home, '.codex/sessions/rollout-2026-05-01T00-00-00-blank.jsonl'), '');
  await found('nothing', { file });
  fs.appendFileSync(file, lines(codex.meta('blank'), codex.reply('filled in')));
  t.same(await found('filled in'), ['filled in']);
});

t.test('a rollout that was searched as a file and taken for the other vendor', async (t) => {
  const records = lines({ uuid: 'stray' }, codex.meta('mistaken'), codex.reply('still there'));
  const file = sandbox.write(
    path.join(sandbox.home, '.codex/sessions/rollout-2026-05-01T00-00-00-mistaken.jsonl'),
    records,
  );
  await found('nothing', { file });
  t.same(await found('still there'), ['still there']);
});

t.test('a conversation whose workspace was rewritten is listed and chosen there, and only there', async (t) => {
  const rewrite = (cwd: string) => remembered(sandbox.write(place('rehoused'), lines(claude.reply('Hello.', { cwd }))));
  const chosen = (cwd: string) =>
    channel.request('session.choose', { cwd }).then(
      ({ id }) => id,
      () => 'none',
    );
  const listed = async (cwd: string) => (await channel.request('conversation.list', { cwd })).conversations.length;
  await rewrite('/srv/one');
  t.equal(await chosen('/srv/one'), 'rehoused');
  await rewrite('/srv/two');
  t.equal(await chosen('/srv/two'), 'rehoused');
  await rewrite('/srv/three');
  t.equal(await chosen('/srv/two'), 'none');
  await rewrite('/srv/four');
  t.same([await listed('/srv/four'), await listed('/srv/three')], [1, 0]);
});

t.test('a hard link that comes into the search by a write at its other end', async (t) => {
  const [original, shop] = [sandbox.write('elsewhere/empty', ''), { cwd: '/srv/shop' }];
  fs.mkdirSync(path.dirname(place('empty')));
  fs.linkSync(original, place('empty'));
  await remembered(place('empty'));
  await found('nothing', shop);
  fs.appendFileSync(original, said('outsider'));
  t.same(await found('outsider', shop), ['outsider']);
});

t.test('of two copies, the one that becomes the older gives way', async (t) => {
  const other = sandbox.write(path.join(home, 'projects/twin-too/twin.jsonl'), said('twin one'));
  await remembered(other);
  const file = sandbox.write(place('twin'), said('twin two'));
  await remembered(file);
  t.same(await found('twin'), ['twin two']);
  fs.appendFileSync(file, '\n');
  await remembered(file);
  fs.utimesSync(file, 1, 1);
  t.same(await found('twin'), ['twin one']);
});

t.test('a symbolic link whose target comes later', async (t) => {
  const folder = sandbox.mkdir(path.dirname(place('dangling')));
  fs.symlinkSync(path.join(sandbox.workspace, 'target'), place('dangling'));
  await remembered(folder);
  sandbox.write('target', said('mounted'));
  t.same(await found('mounted'), ['mounted']);
});

t.test('a side file that comes later', async (t) => {
  const side = path.join(home, 'projects/side/side/tool-results/big.txt');
  fs.mkdirSync(path.dirname(side), { recursive: true });
  const output = claude.output('a', 'cut', { toolUseResult: { persistedOutputPath: side } });
  await remembered(sandbox.write(place('side'), lines(claude.call('a', { command: 'make' }), output)));
  fs.writeFileSync(side, 'whole output');
  t.same(await found('whole output'), ['whole output']);
});

for (const [kind, link] of Object.entries({ symbolic: fs.symlinkSync, hard: fs.linkSync })) {
  t.test(`a write at the other end of a ${kind} link`, async (t) => {
    const original = sandbox.write(`elsewhere/${kind}`, said('first'));
    fs.mkdirSync(path.dirname(place(kind)));
    link(original, place(kind));
    await remembered(place(kind));
    fs.appendFileSync(original, said(`${kind} news`));
    t.same(await found(`${kind} news`), [`${kind} news`]);
  });
}

t.test("a write by a hard link that was made after a search, in that conversation's search", async (t) => {
  const file = sandbox.write(place('linked-later'), said('first'));
  const search = async (q: string) => (await channel.request('recall.search', { session: 'linked-later', q })).results;
  await remembered(file);
  await search('first');
  const other = path.join(sandbox.workspace, 'other-name');
  fs.linkSync(file, other);
  fs.appendFileSync(other, said('unreported'));
  t.same(
    (await search('unreported')).map(({ text }) => text),
    ['unreported'],
  );
});

t.test('a home put in the place of another', async (t) => {
  await remembered(sandbox.write(place('swapped'), said('before')));
  fs.renameSync(home, `${home}-old`);
  await remembered(sandbox.write(place('swapped'), said('restored')));
  fs.appendFileSync(place('swapped'), said('continued'));
  t.same([await found('before'), await found('restored'), await found('continued')], [[], ['restored'], ['continued']]);
});
