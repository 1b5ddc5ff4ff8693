import t from 'tap';
import { cappedEnvironment } from '../support/cap.cjs';
import { Sandbox } from '../support/sandbox.js';

t.test('the cap ends a process that hoards or spins, and no other', async (t) => {
  const sandbox = new Sandbox(t);
  const run = (script: string, seconds = 30) =>
    sandbox.run('node', ['-e', script], { env: cappedEnvironment(100, seconds) });
  const hoard = (item: string) => run(`const all = []; for (;;) if (all.length < 500) all.push(${item})`);
  const killed = (stderr: string) => ({ signal: 'SIGKILL', stderr });
  t.match(await hoard('Array(2 ** 17).fill(0.5)'), killed('cap of 100 megabytes'));
  t.match(await hoard('Buffer.alloc(2 ** 20, 1)'), killed('cap of 100 megabytes'));
  t.match(await run('/(a+)+$/.test("a".repeat(99) + "!")', 0.3), killed('cap of 0.3 seconds'));
  t.match(await run('setTimeout(() => {}, 100)'), { code: 0, stderr: /^$/ });
});
