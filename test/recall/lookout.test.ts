// The daemon's worker learns of changes from the kernel, and must never answer from a file as it was.
import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { Lookout } from '../../lib/recall/lookout.js';
import { CLOCK_TICK_MS, listHome } from '../../lib/transcripts/catalog.js';
import { Sandbox } from '../support/sandbox.js';
import { until } from '../support/wait.js';
import { claude, Desk, lines } from './desk.js';

const sandbox = new Sandbox(t);
const channel = await sandbox.connect();
const home = path.join(sandbox.home, '.claude');
const place = (name: string) => path.join(home, 'projects', name, `${name}.jsonl`);
const said = (text: string) => lines(claude.reply(text));
const found = async (q: string) =>
  (await channel.request('recall.search', { all: true, q, limit: 1 })).results.map(({ text }) => text);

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
  t.match(await search('unreported'), [{ text: 'unreported' }]);
});

t.test('a home put in the place of another', async (t) => {
  await remembered(sandbox.write(place('swapped'), said('before')));
  fs.renameSync(home, `${home}-old`);
  await remembered(sandbox.write(place('swapped'), said('restored')));
  fs.appendFileSync(place('swapped'), said('continued'));
  t.same([await found('before'), await found('restored'), await found('continued')], [[], ['restored'], ['continued']]);
});

t.test('a change whose report was lost among too many', { skip: process.platform !== 'linux' }, async (t) => {
  const desk = new Desk(t);
  const [one, other] = [desk.claude(said('a'), 'one'), desk.claude(said('b'), 'other')];
  const quiet = desk.write('claude/projects/-srv-quiet/quiet.jsonl', said('c'));
  const lookout = new Lookout();
  const transcripts = [...listHome(desk.homes[0]!)].flat();
  for (const transcript of transcripts) lookout.statOf(transcript);
  const queue = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  for (let n = 0; n <= queue; n++) fs.appendFileSync(n % 2 ? one : other, '\n');
  fs.appendFileSync(quiet, said('d'));
  await lookout.catchUp();
  t.equal(lookout.statOf(transcripts.find(({ id }) => id === 'quiet')!)!.size, fs.statSync(quiet).size);
});
