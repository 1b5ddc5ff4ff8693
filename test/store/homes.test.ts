import path from 'node:path';
import t from 'tap';
import { readHomes } from '../../lib/store/homes.js';
import { openStore } from '../../lib/store/store.js';
import { Sandbox } from '../support/sandbox.js';

t.test('only the newest thousand vendor homes are remembered', async (t) => {
  const file = path.join(new Sandbox(t).root, 'oct.db');
  const store = await openStore(file);
  for (let run = 1; run <= 1002; run++) store.homes.remember('claude', `/run/${run}`);
  await store.close();
  t.strictSame(
    store.homes.all.map(({ path }) => path),
    Array.from({ length: 1000 }, (_, index) => `/run/${index + 3}`),
  );
  t.same(await readHomes(file), store.homes.all);
});
