import t from 'tap';
import { WorkspacePaths } from '../../lib/conversation/workspace-paths.js';
import { Sandbox } from '../support/sandbox.js';

await t.test("a workspace's paths are completed, without those that git ignores", async (t) => {
  const box = new Sandbox(t);
  for (const file of ['src/cart.ts', 'src/pay/card.ts', 'src/scar.ts', 'build/cart.js']) box.write(file, '');
  box.write('.gitignore', 'build\n');
  const complete = (prefix: string) => new WorkspacePaths().complete(box.workspace, prefix);
  t.same([await complete('s'), await complete('../')], [['src/'], []], 'outside git');

  await box.output('git', ['init']);
  t.same(await complete(''), ['.gitignore', 'src/']);
  t.same(await complete('src/'), ['src/cart.ts', 'src/pay/', 'src/scar.ts']);
  t.same(await complete('CAR'), ['src/cart.ts', 'src/pay/card.ts', 'src/scar.ts']);
});
