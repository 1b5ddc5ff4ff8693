import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import t from 'tap';
import { lineOf, WatchedSession } from '../support/chat.js';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { TerminalConversation } from '../support/transcript.js';
import { isAlive, until } from '../support/wait.js';

const sandbox = new Sandbox(t);

t.test("a terminal's conversation is read with no session, and written only once adopted", async (t) => {
  const terminal = new TerminalConversation(sandbox).exchange('Why is it slow?', 'An index is missing.');
  t.match(await sandbox.run('oct-tail'), {
    code: 0,
    stdout: /you +Why is it slow\?\n.*agent +An index/,
    stderr: terminal.id,
  });
  t.match(
    await sandbox.output('oct-session', ['export', terminal.id.slice(0, 8)]),
    /## Agent.*\n\nAn index is missing\./,
  );
  t.hasStrict(await sandbox.records('oct-session', ['ls', '--terminal']), [
    { id: terminal.id, title: 'Why is it slow?' },
  ]);
  t.match(await sandbox.run('oct-send', ['-s', terminal.id, 'hi']), {
    code: 4,
    stderr: `oct-session adopt ${terminal.id}`,
  });
  t.same(await sandbox.records('oct-session', ['ls']), []);

  const follower = sandbox.start('oct-tail', ['-f', '-n', '1']);
  await until(() => follower.stdout.includes('An index'));
  terminal.exchange('Add it.', 'Added.');
  await until(() => follower.stdout.includes('Added.'));
  t.equal(follower.stdout.trim().split('\n').length, 3);

  const other = await WatchedSession.create(sandbox, { cwd: sandbox.mkdir('other') });
  await other.say('This takes the first numbers.');
  await other.request('session.remove');
  const id = await sandbox.output('oct-session', ['adopt', terminal.id, '--name', 'slow']);
  t.equal(await sandbox.output('oct-session', ['adopt', terminal.id]), id, 'it belongs to one session');
  t.hasStrict(await sandbox.records('oct-session', ['show', '-s', terminal.id]), [
    { id, name: 'slow', engine: 'claude' },
  ]);
  t.equal((await sandbox.records('oct-tail', ['-s', 'slow'])).length, 4);
  t.same(await sandbox.records('oct-session', ['ls', '--terminal']), []);
  terminal.exchange('Thanks.', 'Gladly.');
  await sandbox.output('oct-tail', ['-s', 'slow']);
  await until(() => follower.stdout.includes('Gladly.'));
  await sandbox.output('oct-session', ['rm', 'slow']);
  t.same(
    (await follower.done).stdout.match(/(?<=(you|agent) +)\S.*/g),
    ['An index is missing.', 'Add it.', 'Added.', 'Thanks.', 'Gladly.'],
    'a follower goes on across the adoption',
  );
  t.same(await sandbox.records('oct-session', ['ls', '--terminal']), []);
  t.match((await sandbox.run('oct-tail', [])).stderr, /has no conversation/, 'nor is it the default of its folder');
  const again = await sandbox.output('oct-session', ['adopt', terminal.id]);
  t.match(await sandbox.output('oct-tail', ['-s', again]), /Gladly\./, "rm leaves the vendor's files");
  await sandbox.output('oct-session', ['rm', again]);
});

t.test('an adopted conversation goes on in its own home, and picks up what a terminal adds', async (t) => {
  const agent = new StandIn(sandbox);
  const home = path.join(sandbox.root, 'other home');
  const terminal = new TerminalConversation(sandbox, { home }).exchange('One.', '1');
  const id = await sandbox.output('oct-session', ['adopt', terminal.id], { env: { CLAUDE_CONFIG_DIR: home } });
  const session = await WatchedSession.open(sandbox, id);
  const sent: string[] = [];
  agent.onTurn = (turn) => sent.push(turn.text) && turn.finish('ok');

  await session.say('Two.');
  t.hasStrict(agent.processes[0], { conversation: terminal.id, env: { CLAUDE_CONFIG_DIR: home } });
  await session.request('session.resume');
  t.notOk(isAlive(agent.processes[0]!.pid), 'the warm process ends first');
  t.equal((await session.record()).state, 'terminal');
  t.hasStrict(await sandbox.run('oct-send', ['-s', id, 'Not now.']), { code: 6 });
  t.match(await sandbox.records('oct-compact', ['--all']), [{ session: id, state: 'skipped', reason: /terminal/ }]);
  terminal.exchange('Three.', '3');
  t.same(await session.request('session.reclaim'), { imported: 2 });

  await session.say('Four.');
  terminal.exchange('Five.', '5');
  await session.say('Six.');
  t.same(sent, ['Two.', 'Four.', 'Six.']);
  t.equal(agent.processes.length, 3, 'a warm process that missed something is replaced');
  t.same(
    session.events
      .filter(({ type, role }) => type === 'message' && role === 'user')
      .map(lineOf)
      .toSorted(),
    ['One.', 'Two.', 'Three.', 'Four.', 'Five.', 'Six.'].map((text) => `user: ${text}`).toSorted(),
  );
});

t.test('oct-session resume runs the vendor in the workspace and takes the session back', async (t) => {
  const terminal = new TerminalConversation(sandbox, { cwd: sandbox.mkdir('proj ü') }).exchange('One.', '1');
  const id = await sandbox.output('oct-session', ['adopt', terminal.id]);
  sandbox.script('claude', 'echo "$PWD $*"; read -r line');
  const resume = sandbox.start('oct-session', ['resume', id]);
  await until(() => resume.stdout);
  t.equal(resume.stdout, `${sandbox.root}/proj ü --resume ${terminal.id}\n`);
  terminal.exchange('Two.', '2');
  resume.child.stdin.end('\n');
  t.match(await resume.done, { code: 0, stderr: /2 messages/ });
  t.hasStrict(await sandbox.records('oct-session', ['show', id]), [{ state: 'idle' }]);
});

t.test('while a terminal has the conversation open, oct keeps out, and then reads on in order', async (t) => {
  new StandIn(sandbox).onTurn = (turn) => turn.finish('ok');
  const cwd = sandbox.mkdir('shared');
  const terminal = new TerminalConversation(sandbox, { cwd }).exchange('One.', '1');
  const id = await sandbox.output('oct-session', ['adopt', terminal.id]);
  t.match(await sandbox.run('oct-session', ['adopt', terminal.id, '--permissions', 'full']), {
    code: 2,
    stderr: /another --permissions/,
  });

  const entry = { sessionId: terminal.id, entrypoint: 'cli' };
  const listed = sandbox.write(path.join(sandbox.home, `.claude/sessions/${process.pid}.json`), JSON.stringify(entry));
  for (const line of ['oct-send hi', 'oct-compact', 'oct-session resume']) {
    const [command, ...args] = line.split(' ');
    t.match(await sandbox.run(command!, [...args, '-s', id]), { code: 6, stderr: /open in a terminal/ });
  }
  terminal.exchange('Two.', '2');
  fs.rmSync(listed);
  await sandbox.output('oct-send', ['-s', id, 'Three.']);
  const lines = await (await WatchedSession.open(sandbox, id)).lines();
  t.same(lines.slice(2), ['user: Two.', 'assistant: 2', 'user: Three.', 'assistant: ok']);

  const newer = await sandbox.output('oct-session', ['new'], { cwd });
  await sandbox.run('oct-compact', ['-s', id]);
  fs.utimesSync(terminal.file, new Date(), new Date());
  t.hasStrict(
    await sandbox.records('oct-session', ['show'], { cwd }),
    [{ id: newer }],
    'a compaction is no use of a session',
  );
});

t.test('a turn that waited looks again whether a terminal has the conversation', async (t) => {
  const agent = new StandIn(sandbox);
  const session = await WatchedSession.create(sandbox, { engine: 'claude', cwd: sandbox.mkdir('waiting') });
  await session.send('One.');
  const running = await agent.nextTurn();
  const waiting = await session.send('Two.');
  const entry = { sessionId: running.process.conversation, entrypoint: 'cli' };
  const listed = sandbox.write(path.join(sandbox.home, `.claude/sessions/${process.pid}.json`), JSON.stringify(entry));
  running.finish('1');
  t.match(await session.ending(waiting), { state: 'failed', error: /open in a terminal/ });
  fs.rmSync(listed);
});

t.test("a terminal's compactions show once, and leave nothing new to compact", async (t) => {
  const terminal = new TerminalConversation(sandbox, { cwd: sandbox.mkdir('compacted') });
  terminal.exchange('One.', '1').compact('First.').exchange('Two.', '2').compact('Second.');
  const story = async () =>
    (await sandbox.records('oct-tail', ['-s', terminal.id]))
      .filter(({ state }) => state !== 'running')
      .map(({ text, summary }) => text ?? summary);
  const told = ['One.', '1', 'First.', 'Two.', '2', 'Second.'];
  t.same(await story(), told);
  const id = await sandbox.output('oct-session', ['adopt', terminal.id]);
  t.same(await story(), told);
  const decision = async () =>
    (await sandbox.records('oct-compact', ['--all', '--dry-run'])).find(({ session }) => session === id);
  t.match(await decision(), { state: 'skipped', reason: /nothing is new/ });

  // A file that has moved is read from its start.
  terminal.exchange('Three.', '3');
  fs.renameSync(path.dirname(terminal.file), `${path.dirname(terminal.file)}-moved`);
  t.same(await story(), [...told, 'Three.', '3']);
  t.not((await decision()).state, 'skipped');
});

t.test('a long conversation is adopted whole and in order, and removed whole', async (t) => {
  const sandbox = new Sandbox(t);
  const terminal = new TerminalConversation(sandbox);
  const texts = Array.from(
    { length: 6000 },
    (_, n) => `Number ${n}.${n % 1000 === 999 ? ' Long.'.repeat(200_000) : ''}`,
  );
  for (let n = 0; n < texts.length; n += 2) terminal.exchange(texts[n]!, texts[n + 1]!);
  const id = await sandbox.output('oct-session', ['adopt', terminal.id]);
  const saved = await sandbox.records('oct-session', ['export', id]);
  t.ok(
    isDeepStrictEqual(
      saved.map(({ text }) => text),
      texts,
    ),
  );

  const other = await WatchedSession.create(sandbox, {});
  await other.say('Keep this.');
  await sandbox.output('oct-session', ['rm', id]);
  t.same(await other.lines(), ['user: Keep this.', 'assistant: Keep this.']);
  await sandbox.stopDaemon();
  t.notOk(fs.readFileSync(path.join(sandbox.octHome, 'oct.db')).includes('Number '));
});

t.test('a secret that is stored later is not left half shown in an adopted title', async (t) => {
  const secret = 'Zq8kLm3vXw7pRt5yBn2cHd9fJs4gAe6u';
  const { id } = new TerminalConversation(sandbox).exchange(`${'Deploy it. '.repeat(6)}${secret} logs in.`, 'ok');
  await sandbox.output('oct-session', ['adopt', id]);
  await sandbox.output('oct-secret', ['set', 'LOGIN'], { input: secret });
  t.match(await sandbox.records('oct-session', ['show', id]), [{ title: /it\. \[REDACTED/ }]);
});

t.test('a conversation that its session has cleared is not said to be adopted', async (t) => {
  const { id } = new TerminalConversation(sandbox).exchange('One.', '1');
  const session = await sandbox.output('oct-session', ['adopt', id]);
  await sandbox.output('oct-session', ['clear', session]);
  const refused = await sandbox.run('oct-session', ['adopt', id]);
  t.match(refused, { code: 2, stderr: `"oct-session rm ${session}" frees it` });
});
