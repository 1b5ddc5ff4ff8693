import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { WatchedSession } from '../support/chat.js';
import { needs } from '../support/needs.js';
import { binDirectory, parseLines, projectRoot, Sandbox } from '../support/sandbox.js';
import { StandIn, type StandInTurn } from '../support/stand-in.js';
import { isAlive, until } from '../support/wait.js';

function setUp(t: { teardown(cleanup: () => unknown): void }) {
  const sandbox = new Sandbox(t);
  const agent = new StandIn(sandbox);
  const cooperate = (turn: StandInTurn) =>
    turn.isCompaction
      ? turn.compact('We fixed the cart.').finish()
      : turn.fillContext(Number(turn.text) || 10).finish('ok');
  const talk = async (name: string, text = 'Hello.') => {
    agent.onTurn = cooperate;
    const session = await WatchedSession.create(sandbox, { engine: 'claude', name });
    await session.say(text);
    return session;
  };
  return { sandbox, agent, cooperate, talk };
}

t.test('one session', async (t) => {
  const { sandbox, agent, talk } = setUp(t);

  t.test('success and failure both keep the id, fingerprint and cursor, and record usage', async (t) => {
    const session = await talk('cart', '80');
    const { conversation } = await session.record();
    agent.onTurn = undefined;

    const failing = sandbox.run('oct-compact', ['-s', 'cart']);
    (await agent.nextTurn()).finish('An ordinary answer.');
    t.match(await failing, { code: 1, stdout: /^$/, stderr: /cart: Compaction failed/ });
    t.hasStrict(await session.record(), { conversation, contextPercent: 80, state: 'idle' });

    const working = sandbox.output('oct-compact', ['-s', 'cart', '--focus', 'the cart bug']);
    const turn = await agent.nextTurn();
    t.equal(turn.text, '/compact the cart bug');
    turn.compact('We fixed the cart.').finish();
    t.equal(await working, 'cart: Context compacted from 150k to 9k tokens');
    t.hasStrict(await session.record(), { conversation, contextPercent: 5 });
    t.notOk(agent.processes.some(({ pid }) => isAlive(pid)));

    const usage = await sandbox.records('oct-session', ['usage', 'cart']);
    t.same(
      usage.map(({ purpose }) => purpose),
      ['turn', 'cli_compaction', 'cli_compaction'],
    );
    t.match(
      await sandbox.output('oct-tail', ['-s', 'cart']),
      /Context compacted from 150k to 9k tokens\n +We fixed the cart\./,
    );
  });

  t.test('a second compaction that the vendor finds needless is a success, and leaves no entry', async (t) => {
    const session = await talk('twice');
    await session.request('session.compact');
    agent.onTurn = (turn) => turn.fail('Error: Not enough messages to compact.');
    t.match(await sandbox.run('oct-compact', ['-s', 'twice']), { code: 0, stdout: /nothing to compact/ });
    t.hasStrict((await session.request('history')).entries.at(-1), { type: 'compaction', state: 'done' });
  });

  t.test('a terminal shows its progress, and then the sizes', needs('script'), async (t) => {
    await talk('watched');
    agent.onTurn = undefined;
    const terminal = sandbox.start('script', ['-qec', 'oct-compact -s watched', '/dev/null']);
    const turn = await agent.nextTurn();
    await until(() => terminal.stdout.includes('Compacting watched…'));
    turn.compact('Summary.').finish();
    t.match(await terminal.done, { code: 0, stdout: /Context compacted from 150k to 9k tokens/ });
  });

  t.test('it waits for a turn, and a message waits for it', async (t) => {
    const session = await talk('order');
    agent.onTurn = undefined;
    await session.send('Before.');
    const before = await agent.nextTurn();
    t.hasStrict(await session.request('session.compact', { routine: true }), { state: 'skipped' });
    t.hasStrict(await session.request('session.compact', { wait: false }), { state: 'queued' });
    const last = await session.send('After.', { steer: false });
    before.finish('ok');
    const compaction = await agent.nextTurn();
    t.ok(compaction.isCompaction);
    await session.send('During.', { steer: true });
    compaction.compact('Summary.').finish();
    for (const text of ['After.', 'During.']) {
      const turn = await agent.nextTurn();
      t.equal(turn.text, text);
      turn.finish('ok');
    }
    t.equal((await session.ending(last)).state, 'done');
  });

  t.test('a stop and the deadline each end it as a failure, and free the lock', async (t) => {
    const session = await talk('stall');
    agent.onTurn = undefined;
    const stopped = session.request('session.compact');
    await agent.nextTurn();
    await session.request('session.stop');
    t.match(await stopped, { state: 'failed', reason: /was stopped/ });

    sandbox.configure({ compactionSeconds: 0.2 });
    agent.onTurn = (turn) => turn.isCompaction || turn.finish('ok');
    t.match(await session.request('session.compact'), { state: 'failed', reason: /did not finish within 0.2 seconds/ });
    t.equal((await session.say('Still there?')).state, 'done');
  });

  t.test('Codex refuses a focus before anything runs, and nothing to do is a success', async (t) => {
    const id = await sandbox.newSession({ engine: 'codex' });
    t.match(await sandbox.run('oct-compact', ['-s', id, '--focus', 'x']), { code: 2, stderr: /ignores a focus/ });
    t.match(await sandbox.run('oct-compact', ['-s', id]), { code: 0, stdout: /nothing to compact/ });
  });

  t.test('a handoff needs nothing of the old engine, and briefs the new one once', async (t) => {
    sandbox.configure({});
    const old = await talk('old', 'Fix the cart.');
    await old.request('session.compact');
    await old.request('session.pin', { text: 'Never touch main.' });
    agent.onTurn = (turn) => turn.fail('Out of quota');
    await sandbox.output('oct-secret', ['set', 'WORDS'], { input: 'correct-horse-battery-staple' });
    await old.say(`Now the checkout.${'x'.repeat(7470)}correct-horse-battery-staple${'x'.repeat(20_000)}`);

    const echo = await sandbox.output('oct-session', ['handoff', 'old', '--engine', 'echo']);
    t.match(
      await sandbox.output('oct-send', ['-s', echo, 'Carry on.']),
      /We fixed the cart[^]*Fix the cart[^]*Now the checkout[^]*Never touch main[^]*Carry on/,
    );

    const next = await WatchedSession.open(sandbox, await sandbox.output('oct-session', ['handoff', old.id]));
    const sent: string[] = [];
    agent.onTurn = (turn) => sent.push(turn.text) && turn.finish('ok');
    await next.say('One.');
    await next.say('Two.');
    t.match(sent, [/Now the checkout[^]*Never touch main[^]*One\.$/, /^Two\.$/]);
    t.notMatch(sent[0], 'correct-', 'no cut leaves part of a secret');
    t.notMatch(agent.processes.at(-1)!.args.join(' '), '--resume');
  });
});

t.test("the guide's cron line, under env -i", async (t) => {
  const { sandbox, agent, cooperate, talk } = setUp(t);
  const [full, broken] = [await talk('full', '80'), await talk('broken', '85'), await talk('roomy', '20')];
  const brokenConversation = (await broken.record()).conversation.id;
  agent.onTurn = (turn) =>
    turn.process.conversation === brokenConversation ? turn.fail('Overloaded') : cooperate(turn);
  const states = (records: any[]) => Object.fromEntries(records.map(({ name, state }) => [name, state]));

  t.same(states(await sandbox.records('oct-compact', ['--all', '--over', '60', '--dry-run'])), {
    full: 'due',
    broken: 'due',
    roomy: 'skipped',
  });
  t.same(await sandbox.records('oct-compact', ['--all', '--idle', '1h']).then(states), {
    full: 'skipped',
    broken: 'skipped',
    roomy: 'skipped',
  });
  await sandbox.stopDaemon();

  const guide = fs.readFileSync(path.join(projectRoot, 'docs/guide.md'), 'utf8');
  const [, line] = /^0 \* \* \* \* (oct-compact [^>\n]*)/m.exec(guide)!;
  // Cron's PATH has node and oct, as the guide says, and no vendor.
  const nodeOnly = sandbox.mkdir('node-only');
  fs.symlinkSync(process.execPath, path.join(nodeOnly, 'node'));
  const cron = [
    '-i',
    `HOME=${sandbox.home}`,
    `PATH=${binDirectory}:${nodeOnly}`,
    '/bin/sh',
    '-c',
    `${line!.replace('30m', '0s')} --json`,
  ];
  const { code, stdout, stderr } = await sandbox.run('env', cron, { cwd: '/' });
  t.same([code, states(parseLines(stdout))], [1, { full: 'done', broken: 'failed', roomy: 'skipped' }]);
  t.match(stderr, /broken: Compaction failed: Overloaded/);

  agent.onTurn = cooperate;
  const again = await sandbox.records('oct-compact', ['--all']);
  t.match(
    again.find(({ name }) => name === 'full'),
    { state: 'skipped', reason: /nothing is new/ },
  );

  const listed = await sandbox.output('oct-compact', ['-s', 'roomy', '--dry-run', '--json']);
  t.equal(await sandbox.output('oct-compact', ['-', '--dry-run'], { input: listed }), 'roomy: Would be compacted');

  const input = `\ufeff${JSON.stringify({ id: full.id })}\r\n\r\nnobody\r\n roomy \r\n`;
  const piped = await sandbox.run('oct-compact', ['-', '--json'], { input });
  t.same([piped.code, parseLines(piped.stdout).map(({ state }) => state)], [4, ['done', 'failed', 'done']]);
  await until(() => agent.processes.every(({ pid }) => !isAlive(pid)));
});

t.test('cron passes over what can never be compacted, and asks the vendor only once', async (t) => {
  const { sandbox, agent, talk } = setUp(t);
  const [lost, homeless] = [await talk('lost'), await talk('homeless')];
  await homeless.request('session.set', { cwd: sandbox.mkdir('worktree') });
  fs.rmdirSync(path.join(sandbox.root, 'worktree'));
  let asked = 0;
  agent.onTurn = (turn) => turn.fail(`No conversation found with session ID: ${++asked}`);
  for (const round of ['first', 'second']) {
    t.hasStrict(await sandbox.records('oct-compact', ['--all']), [{ state: 'skipped' }, { state: 'skipped' }], round);
  }
  t.equal(asked, 1);
  t.equal((await lost.request('history')).entries.at(-1).type, 'message', 'the chat shows no failure');
  t.match(
    await sandbox.run('oct-compact', ['-s', 'lost']),
    { code: 1, stderr: /No conversation found/ },
    'asked by name',
  );
});
