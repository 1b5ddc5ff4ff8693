import t from 'tap';
import { Sandbox } from './sandbox.js';

t.test("a program gets the sandbox's environment and nothing else", async (t) => {
  const sandbox = new Sandbox(t);
  const expected = Object.entries(sandbox.env).map(([name, value]) => `${name}=${value}`);
  t.same((await sandbox.output('env')).split('\n'), expected);
});
