// Where a search looks, when things have been moved, copied or deleted.
import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { Sandbox } from '../support/sandbox.js';
import { TerminalConversation } from '../support/transcript.js';
import { claude, lines } from './desk.js';

const sandbox = new Sandbox(t);

async function found(args: string[], options = {}) {
  const { stdout } = await sandbox.run('oct-recall', [...args, '--json'], options);
  return stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line).text] : []));
}

t.test('a large output that Claude has deleted is named by the doctor, and found in the archive', async (t) => {
  const { id, file } = new TerminalConversation(sandbox).exchange('Count.', 'Counting.');
  const side = sandbox.write(file.replace('.jsonl', '/tool-results/big.txt'), 'one two kestrel');
  fs.appendFileSync(file, lines(claude.output('a', 'one', { toolUseResult: { persistedOutputPath: side } })));
  fs.utimesSync(side, 1, 1);
  const warning = `deletes large outputs of ${id}`;
  t.match((await sandbox.run('oct', ['doctor'])).stdout, warning);
  t.same(await found(['-s', id, 'kestrel']), ['one two kestrel']);

  await sandbox.output('oct-archive');
  t.notMatch((await sandbox.run('oct', ['doctor'])).stdout, warning);
  fs.rmSync(side);
  t.same(await found(['-s', id, 'kestrel']), ['one two kestrel']);
  await sandbox.output('oct-archive', ['drop', id]);
  t.same(await found(['-s', id, 'kestrel']), []);
});

t.test('copies in two homes are both searched, and what they share counts once', async (t) => {
  const here = new TerminalConversation(sandbox).exchange('osprey, in both', 'ok');
  const home = sandbox.mkdir('second');
  const there = new TerminalConversation(sandbox, { home }, here.id);
  fs.copyFileSync(here.file, there.file);
  await sandbox.output('oct-session', ['ls'], { env: { CLAUDE_CONFIG_DIR: home } });
  t.same(await found(['--all', 'osprey']), ['osprey, in both']);
  there.exchange('osprey, only there', 'ok');
  for (const scope of [['--all'], ['-s', here.id]])
    t.same(await found([...scope, 'osprey']), ['osprey, only there', 'osprey, in both']);
});

t.test('a project is found after it has moved', async (t) => {
  const [linked, renamed] = ['linked', 'renamed'].map((name) => sandbox.mkdir(name)) as [string, string];
  new TerminalConversation(sandbox, { cwd: linked }).exchange('heron', 'ok');
  const moved = path.join(sandbox.mkdir('disk'), 'linked');
  fs.renameSync(linked, moved);
  fs.symlinkSync(moved, linked);
  for (const scope of [[], ['--cwd', '.']]) t.same(await found([...scope, 'heron'], { cwd: linked }), ['heron']);

  const { id } = new TerminalConversation(sandbox, { cwd: renamed }).exchange('egret', 'ok');
  await sandbox.output('oct-session', ['adopt', id]);
  await sandbox.output('oct-session', ['set', id, '--cwd', sandbox.mkdir('elsewhere')]);
  t.same(await found(['--cwd', '../elsewhere', 'egret']), ['egret']);
});

t.test("a date is the asker's, whatever the daemon's time zone, and a minute is whole", async (t) => {
  const { id, file } = new TerminalConversation(sandbox);
  fs.writeFileSync(file, lines(claude.typed('plover', { timestamp: '2026-05-04T20:00:30.000Z' })));
  const inTokyo = async (...args: string[]) => (await found(['-s', id, ...args], { env: { TZ: 'Asia/Tokyo' } })).length;
  t.equal(await inTokyo('--since', '2026-05-05'), 1);
  t.equal(await inTokyo('--until', '2026-05-04'), 0);
  t.equal(await inTokyo('--until', '2026-05-05 05:00'), 1);
  t.equal(await inTokyo('--until', '2026-05-05 05:00:29'), 0);
  t.same(await found(['-s', id, '--until', '9999-12-31'], { env: { TZ: 'America/New_York' } }), ['plover']);
  t.match(await sandbox.run('oct-recall', ['--all', '--tool', 'Edit,Write']), { code: 2, stderr: 'one tool' });
});
