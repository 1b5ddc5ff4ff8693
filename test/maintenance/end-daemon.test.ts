import t from 'tap';
import { Sandbox } from '../support/sandbox.js';
import { isAlive, until } from '../support/wait.js';

await t.test('octd stop ends a daemon that was stopped with SIGSTOP', async (t) => {
  const box = new Sandbox(t);
  const session = await box.newSession();
  const { pid } = await box.status();
  process.kill(pid, 'SIGSTOP');
  box.onClose(() => isAlive(pid) && process.kill(pid, 'SIGCONT'));
  const stop = box.start('octd', ['stop']);
  await until(() => stop.child.exitCode !== null, 'octd stop to return', 30_000);
  t.same([(await stop.done).code, isAlive(pid)], [0, false]);
  t.equal(await box.output('oct-send', ['-s', session, 'Hello.']), 'Hello.');
});

await t.test("it leaves alone another home's daemon that has the id of a killed one", async (t) => {
  const [box, other] = [new Sandbox(t), new Sandbox(t)];
  const { pid } = await other.status();
  box.write(`${box.octHome}/oct.pid`, `${pid}\n`);
  t.match(await box.run('octd', ['stop']), { code: 0, stderr: 'not running' });
  t.equal((await other.status()).pid, pid);
});
