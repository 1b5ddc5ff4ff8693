import t from 'tap';
import { WatchedSession } from '../support/chat.js';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { TerminalConversation } from '../support/transcript.js';
import { until } from '../support/wait.js';

const sandbox = new Sandbox(t);
const agent = new StandIn(sandbox);

async function startTurn() {
  const session = await WatchedSession.create(sandbox);
  const send = sandbox.start('oct-send', ['-s', session.id, '--approvals', 'wait', 'Go.']);
  return { session, send, turn: await agent.nextTurn() };
}

t.test('an id with no decision exits 2 and answers nothing', async (t) => {
  const { session, send, turn } = await startTurn();
  const decision = turn.askPermission({ file_path: '/etc/motd', content: 'Hello' }, 'Write');
  const { id } = await session.event({ type: 'approval' });
  t.match(await sandbox.run('oct-session', ['answer', '-s', session.id, id]), { code: 2, stderr: /answer is missing/ });
  await until(() => send.stderr.includes('Waiting for'));
  t.notMatch(await sandbox.output('oct-tail', ['-s', session.id]), 'always', 'it would cover nothing more');
  await sandbox.run('oct-session', ['answer', id, 'allow']);
  t.equal((await decision).behavior, 'allow');
  turn.finish('Made.');
});

t.test('a question gets the option that was chosen, and a number only picks where numbers were printed', async (t) => {
  const { session, turn } = await startTurn();
  for (const [labels, words, listed, told] of [
    [['Always', 'Deny'], ['2'], '  2. Deny', 'Deny'],
    [['Always', 'Deny'], ['Deny'], '  2. Deny', 'Deny'],
    [['Keep', 'Delete'], ['--text', '2'], '  2. Delete', '2'],
    [['3 replicas', 'Delete'], ['2'], '  - Delete', '2'],
    [['Keep', 'Delete'], ['deny'], '  1. Keep', undefined],
  ] as const) {
    session.events.length = 0;
    const questions = [{ question: 'Which?', options: labels.map((label) => ({ label })) }];
    const decision = turn.askPermission({ questions }, 'AskUserQuestion');
    const { id } = await session.event({ type: 'approval', state: 'pending' });
    t.match(await sandbox.output('oct-tail', ['-s', session.id]), listed);
    await sandbox.output('oct-session', ['answer', id, ...words]);
    t.equal((await decision).updatedInput?.answers['Which?'], told);
  }
  turn.finish('Done.');
});

t.test('what "always" covers is shown before and after the answer, and can be taken back', async (t) => {
  const { session, send, turn } = await startTurn();
  const rules = [{ toolName: 'Bash', ruleContent: 'npm test:*' }];
  const decision = turn.process.ask({
    subtype: 'can_use_tool',
    tool_name: 'Bash',
    input: { command: 'npm test' },
    permission_suggestions: [{ type: 'addRules', behavior: 'allow', destination: 'localSettings', rules }],
  });
  await until(() => send.stderr.includes('Waiting for'));
  t.match(send.stderr, /"always" would also allow.*npm test/);
  await sandbox.output('oct-session', ['answer', '-s', session.id, 'always']);
  await decision;
  turn.finish('Tested.');
  await send.done;
  t.match(await sandbox.output('oct-session', ['show', session.id]), /^alwaysAllowed +.*npm test/m);
  await sandbox.output('oct-session', ['revoke', session.id]);
  t.notMatch(await sandbox.output('oct-session', ['show', session.id]), 'alwaysAllowed');
});

t.test('a stop prints the steers that it withdrew, and the unfinished reply is marked', async (t) => {
  for (const by of ['oct-session', 'Ctrl+C']) {
    const { session, send, turn } = await startTurn();
    turn.startTool('sleep 100').stream('Half an answer!');
    await session.event({ type: 'delta', text: 'Half an answer!' });
    await session.send('Use the other branch.', { steer: true });
    await until(() => turn.steers.length > 0);
    if (by === 'Ctrl+C') send.child.kill('SIGINT');
    const { stderr } = await (by === 'Ctrl+C' ? send.done : sandbox.run('oct-session', ['stop', session.id]));
    t.match(stderr, /withdrawn:\nUse the other branch\.\n/, by);
    t.equal((await send.done).stdout, '');
    t.match(await sandbox.output('oct-tail', ['-s', session.id]), 'Half an answer! [cut short]');
    t.match(await sandbox.output('oct-session', ['export', session.id]), /Half an answer!\n\n\*Cut short\.\*/);
  }
});

t.test('show lists the programs left running, and stop --processes ends them', async (t) => {
  sandbox.script('serve', 'setsid sleep 61 </dev/null >/dev/null 2>&1 & echo $!');
  sandbox.configure({ engines: { serve: { protocol: 'command', command: 'serve' } } });
  const session = await sandbox.newSession({ engine: 'serve' });
  const pid = await sandbox.output('oct-send', ['-s', session, 'Serve.']);
  t.match(await sandbox.output('oct-session', ['show', session]), new RegExp(`^processes +${pid} sleep 61$`, 'm'));
  await sandbox.output('oct-session', ['stop', session, '--processes']);
  t.same((await sandbox.records('oct-session', ['show', session]))[0].processes, []);
});

t.test('--recall sets how far the agent may search', async (t) => {
  const [made] = await sandbox.records('oct-session', ['new', '--recall', 'project']);
  const [changed] = await sandbox.records('oct-session', ['set', made.id, '--recall', 'session']);
  t.same([made.recall, changed.recall], ['project', 'session']);
});

t.test('an export closes a cut-off block of code that follows one in a list', async (t) => {
  const session = await sandbox.newSession();
  await sandbox.output('oct-send', ['-s', session], { input: '1. Run:\n   ```\n   make\n   ```\n\n````js\ncut(' });
  t.match(await sandbox.output('oct-session', ['export', session]), /\ncut\(\n````\n\n## Agent/);
});

t.test('oct-tail -f prints what a terminal adds to an adopted session', async (t) => {
  const conversation = new TerminalConversation(sandbox).exchange('First.', 'One.');
  const session = await sandbox.output('oct-session', ['adopt', conversation.id]);
  const tail = sandbox.start('oct-tail', ['-f', '-s', session]);
  await until(() => tail.stdout.includes('One.'));
  conversation.exchange('Second.', 'Two.');
  await t.resolves(until(() => tail.stdout.includes('Two.')));
  tail.child.kill();
});
