import fs from 'node:fs';
import { ask, change, say } from './model/script.js';
import { forEachVendor } from './rig.js';

const COMMAND = 'grep -c "DB_PASSWORD=" .env; rm -rf data; echo "checked"';
const ANSWER = '--pass: #16a34a;\nMAX_TOKEN=10000000\n${APP_PASSWORD:?Set it}\nDB_PASSWORD=swordfish';

await forEachVendor('a guess alters neither an approval nor an answer, and "Deny" can be an option', async (t, rig) => {
  fs.mkdirSync(rig.file('data'));
  await rig.create();
  rig.model.script(
    [change(COMMAND)],
    [ask({ question: 'Default policy?', options: ['Always', 'Deny'] })],
    [say(ANSWER)],
  );
  const sent = rig.box.run('oct-send', ['--approvals', 'wait', 'Go.']);
  t.equal((await rig.approval()).command, COMMAND);
  await rig.session('answer', 'allow');
  await rig.approval();
  await rig.session('answer', 'Deny');
  const { code, stdout } = await sent;
  t.same([code, stdout, rig.has('data')], [0, `${ANSWER}\n`, false]);
  t.match(rig.model.last.results.at(-1), '"Deny"');
  t.match(await rig.box.output('oct-recall', ['rm -rf data']), 'rm -rf data; echo');
});
