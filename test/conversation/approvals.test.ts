import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { WatchedSession } from '../support/chat.js';
import { needs } from '../support/needs.js';
import { parseLines, Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { until } from '../support/wait.js';

const sandbox = new Sandbox(t);
const agent = new StandIn(sandbox);
const QUESTION = {
  questions: [{ question: 'Which database?', options: [{ label: 'Postgres' }, { label: 'SQLite' }] }],
};

async function sendAsking(args: string[], input: object, tool?: string) {
  const session = await sandbox.newSession({ engine: 'claude' });
  const send = sandbox.start('oct-send', ['-s', session, ...args, 'Go.']);
  const turn = await agent.nextTurn();
  const verdict = turn.askPermission(input, tool).finally(() => turn.finish('Finished.'));
  return { session, send, verdict };
}

t.test('with no terminal oct-send denies, finishes, says what it denied and exits 5', async (t) => {
  const { send, verdict } = await sendAsking([], { command: 'rm -rf build' });
  t.hasStrict(await verdict, { behavior: 'deny' });
  t.match(await send.done, {
    code: 5,
    stdout: 'Finished.\n',
    stderr: /--approvals allow.*\nDenied: Run a command\n +rm -rf build/,
  });
});

t.test('--approvals allow grants a tool and never answers a question', async (t) => {
  const tool = await sendAsking(['--approvals', 'allow'], { command: 'make' });
  t.hasStrict([await tool.verdict, await tool.send.done], [{ behavior: 'allow' }, { code: 0 }]);
  const question = await sendAsking(['--approvals', 'allow'], QUESTION, 'AskUserQuestion');
  t.hasStrict([await question.verdict, await question.send.done], [{ behavior: 'deny' }, { code: 5 }]);
});

t.test('--approvals wait leaves it to another client, whose first answer wins', async (t) => {
  const { session, send, verdict } = await sendAsking(['--approvals', 'wait'], QUESTION, 'AskUserQuestion');
  const [, id] = await until(() => /answer -s \w+ (\w+)/.exec(send.stderr));
  t.hasStrict(await sandbox.records('oct-session', ['show', session]), [{ state: 'waiting' }]);
  t.match(await sandbox.output('oct-tail', ['-s', session]), /asks [^]*Which database\?[^]*2\. SQLite/);
  await sandbox.output('oct-session', ['answer', id!, '2']);
  t.match(await sandbox.run('oct-session', ['answer', '-s', session, id!, 'Postgres']), {
    code: 2,
    stderr: /not pending/,
  });
  t.hasStrict(await verdict, { updatedInput: { answers: { 'Which database?': 'SQLite' } } });
  t.equal((await send.done).code, 0);
});

t.test("oct-send does not answer for another's turn, and says what it waits for", async (t) => {
  const session = await WatchedSession.create(sandbox);
  await session.send('Mine.');
  const mine = await agent.nextTurn();
  const cron = sandbox.start('oct-send', ['-s', session.id, '--approvals', 'allow', '--json', 'From cron.']);
  await until(() => cron.stdout.includes('"queued"'));
  const verdict = mine.askPermission({ command: 'make' });
  const { id } = await session.event({ type: 'approval' });
  const later = sandbox.start('oct-send', ['-s', session.id, 'Later.']);
  await until(() => [cron, later].every(({ stderr }) => stderr.includes(`oct-session answer -s ${session.id} ${id}`)));
  later.child.kill('SIGINT');
  await later.done;
  await session.request('approval.answer', { answer: 'use the script' });
  t.same(await verdict, { behavior: 'deny', message: 'use the script' });
  mine.finish('Mine is done.');
  (await agent.nextTurn()).finish('For cron.');
  const { code, stdout } = await cron.done;
  t.equal(code, 0);
  t.same(
    parseLines(stdout).map(({ type, state, text }) => text ?? state ?? type),
    ['From cron.', 'queued', 'running', 'For cron.', 'usage', 'done'],
  );
});

t.test('on a terminal oct-send asks, though stdin is the message', needs('script'), async (t) => {
  const session = await sandbox.newSession({ engine: 'claude' });
  const terminal = sandbox.start('script', ['-qec', `echo Go. | oct-send -s ${session}`, '/dev/null']);
  const turn = await agent.nextTurn();
  const verdict = turn.askPermission({ command: 'make \x1b[2Jinstall' });
  await until(() => terminal.stdout.includes('Allow?'));
  t.match(terminal.stdout, 'make \\u{1b}[2Jinstall', 'what a terminal would hide is spelled out');
  terminal.child.stdin.write('y\r');
  t.hasStrict(await verdict, { behavior: 'allow' });
  turn.finish('Installed.');
  t.match(await terminal.done, { code: 0, stdout: /Installed\./ });
});

t.test("the agent's own question ends with an answer, a silence, a stop or its caller", async (t) => {
  const session = await WatchedSession.create(sandbox);
  await session.send('Go.');
  const turn = await agent.nextTurn();
  const tool = await sandbox.connect({ key: turn.process.env.OCT_KEY });
  const ask = (summary: string, options = {}) =>
    tool.request('agent.ask', { session: session.id, summary, question: 'Ship?' }, options);

  const answered = ask('answered');
  await session.event({ summary: 'answered' });
  await session.request('approval.answer', { answer: 'On Monday' });
  t.hasStrict(await answered, { state: 'answered', answer: 'On Monday' });

  const caller = new AbortController();
  const cancelled = t.rejects(ask('cancelled', { signal: caller.signal }), { code: 'cancelled' });
  await session.event({ summary: 'cancelled' });
  caller.abort();
  await Promise.all([cancelled, session.event({ summary: 'cancelled', state: 'withdrawn' })]);

  sandbox.configure({ approvalSeconds: 0.05 });
  t.hasStrict(await ask('ignored'), { state: 'expired' });
  sandbox.configure({});

  const stopped = t.rejects(ask('stopped'), { code: 'unauthorized' });
  await session.event({ summary: 'stopped' });
  await session.request('session.stop');
  await Promise.all([stopped, tool.closed, session.event({ summary: 'stopped', state: 'withdrawn' })]);
  await t.rejects(sandbox.connect({ key: turn.process.env.OCT_KEY }), { code: 'unauthorized' }, 'its key ends with it');
});

t.test('notify hears of an approval and of each ending, with a link and no key or secret', async (t) => {
  const heard = path.join(sandbox.root, 'heard');
  fs.symlinkSync(sandbox.script('push', `cat >> '${heard}'`), path.join(sandbox.octHome, 'push'));
  sandbox.configure({ notify: ['./push'], publicUrl: 'https://box.example/' });
  await sandbox.output('oct-secret', ['set', 'TOKEN'], { input: 'hunter2-hunter2' });
  const session = await WatchedSession.create(sandbox, { engine: 'claude', name: 'night' });
  await session.send('Go.');
  const turn = await agent.nextTurn();
  const notifications = (count: number) =>
    until(() => {
      const lines = fs.existsSync(heard) ? parseLines(fs.readFileSync(heard, 'utf8')) : [];
      return lines.length === count && lines;
    });

  void turn.askPermission({ command: 'login hunter2-hunter2' });
  await notifications(1);
  await session.request('approval.answer', { answer: 'allow' });
  turn.finish('Logged in with hunter2-hunter2.');
  await notifications(2);
  await session.send('Again.');
  (await agent.nextTurn()).fail('Out of quota');
  const link = `https://box.example/#session=${session.id}`;
  t.match(await notifications(3), [
    { type: 'approval', state: 'pending', name: 'night', link },
    { type: 'turn', state: 'done', text: /^Logged in with/, link },
    { type: 'turn', state: 'failed', error: 'Out of quota' },
  ]);
  t.notMatch(fs.readFileSync(heard, 'utf8'), /hunter2|oct_/);
});
