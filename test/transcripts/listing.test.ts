import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import t from 'tap';
import { CLOCK_TICK_MS } from '../../lib/transcripts/file.js';
import { claude, codex, Desk, lines } from '../recall/desk.js';
import { Sandbox } from '../support/sandbox.js';
import { TerminalConversation } from '../support/transcript.js';

const titles = async (desk: Desk, listing = {}) =>
  (await desk.catalog.listConversations(desk.homes, { scrub: (text) => text, ...listing })).map(({ title }) =>
    title?.slice(0, 12),
  );

t.test('a conversation with a huge first prompt is found in its folder', async (t) => {
  const desk = new Desk(t);
  const prompt = `Read my log: ${'line\n'.repeat(300_000)}`;
  desk.claude(lines(claude.queue('enqueue', prompt), claude.queue('dequeue'), claude.typed(prompt)));
  t.same(await titles(desk, { cwd: '/srv/shop' }), ['Read my log:']);
});

t.test("a Codex thread's title is its latest name", async (t) => {
  const desk = new Desk(t);
  desk.codex(lines(codex.meta('two'), codex.typed('First prompt')));
  const named = (id: string, name: string) => ({ id, thread_name: name });
  desk.write('codex/session_index.jsonl', lines(named('two', 'Draft'), named('two', 'Billing'), named('other', 'two')));
  t.same(await titles(desk), ['Billing']);
});

t.test('touching an old transcript does not make it the most recent', async (t) => {
  const desk = new Desk(t);
  const old = desk.claude(lines(claude.typed('Older'), { type: 'last-prompt' }), 'a');
  const last = claude.typed('Newer');
  desk.claude(lines(last), 'b');
  fs.utimesSync(old, new Date(), new Date(Date.now() + 5000));
  t.same(await titles(desk), ['Newer', 'Older']);
  t.same(
    (await desk.catalog.listConversations(desk.homes, { limit: 1 })).map(({ updated }) => updated),
    [last.timestamp],
  );
});

t.test('a folder is the same however its accents are encoded', async (t) => {
  const box = new Sandbox(t);
  const cwd = box.mkdir('café'.normalize('NFD'));
  const { id } = new TerminalConversation(box, { cwd: cwd.normalize('NFC') }).exchange('Find the osprey', 'Done');
  t.same(
    (await box.records('oct-recall', ['--json', 'osprey'], { cwd })).map(({ text }) => text),
    ['Find the osprey'],
  );
  t.equal((await (await box.connect()).request('session.adopt', { conversation: id })).cwd, cwd);
});

t.test('a conversation that moved is found and adopted in its new folder, with its model', async (t) => {
  const box = new Sandbox(t);
  const cwd = box.mkdir('elsewhere');
  const before = new TerminalConversation(box).exchange('Find the osprey', 'Done');
  const after = new TerminalConversation(box, { cwd }, before.id);
  fs.renameSync(before.file, after.file);
  const answer = (model: string) => claude.entry('assistant', { cwd, message: { model, content: [] } });
  fs.appendFileSync(after.file, lines({ type: 'relocated', relocatedCwd: cwd }));
  after.exchange('Go on', 'x'.repeat(200_000));
  fs.appendFileSync(after.file, lines(answer('claude-haiku-4-5'), answer('<synthetic>')));
  const homes = [{ vendor: 'claude' as const, path: path.join(box.home, '.claude') }];
  t.same(await new Desk(t).catalog.listConversations(homes, { cwd: box.workspace }), []);
  t.same(
    (await box.records('oct-recall', ['--json', 'osprey'], { cwd })).map(({ text }) => text),
    ['Find the osprey'],
  );
  const session = await (await box.connect()).request('session.adopt', { conversation: before.id });
  t.same([session.cwd, session.runningModel], [cwd, 'claude-haiku-4-5']);
});

t.test('the catalog notices a transcript that was edited in place to name another folder', async (t) => {
  const desk = new Desk(t);
  desk.claude(lines(claude.typed('Before')));
  await setTimeout(2 * CLOCK_TICK_MS);
  t.same(await titles(desk, { cwd: '/srv/shop' }), ['Before']);
  desk.claude(lines(claude.typed('After', { cwd: '/srv/store' })));
  t.same(await titles(desk, { cwd: '/srv/store' }), ['After']);
  t.same(await titles(desk, { cwd: '/srv/shop' }), []);
});
