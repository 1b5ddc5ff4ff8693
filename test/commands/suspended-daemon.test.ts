import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { until } from '../support/wait.js';

const SILENT = /has not answered for 12 s.*octd stop/;

async function startTurn(sandbox: Sandbox) {
  const agent = new StandIn(sandbox);
  const session = await sandbox.newSession({ engine: 'claude' });
  const send = sandbox.start('oct-send', ['-s', session, 'Go.']);
  return { session, send, turn: await agent.nextTurn() };
}

t.test('commands say that a suspended daemon is silent, and wait for one that only has a quiet turn', async (t) => {
  const [healthy, suspended] = [new Sandbox(t), new Sandbox(t)];
  const quiet = await startTurn(healthy);
  const { session, send, turn } = await startTurn(suspended);
  const tail = suspended.start('oct-tail', ['-f', '-s', session]);
  await until(() => tail.stdout.includes('Go.'));
  turn.say('Looking.').runTool('ls');
  await until(() => tail.stdout.includes('Looking.'));
  const { pid } = await suspended.status();
  process.kill(pid, 'SIGSTOP');
  try {
    const ended = Promise.all([send.done, suspended.run('oct-session', ['ls'])]);
    const silent = { code: 3, stderr: SILENT };
    t.match(await Promise.race([ended, sleep(30_000, 'they hang', { ref: false })]), [silent, silent]);
    await until(() => SILENT.test(tail.stderr));
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  turn.finish('Back again.');
  await until(() => tail.stdout.includes('Back again.'));
  quiet.turn.finish('Thought it over.');
  t.match(await quiet.send.done, { code: 0, stdout: /^Thought it over\.\n$/ });
});
