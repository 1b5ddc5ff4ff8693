import fs from 'node:fs';
import { say } from './model/script.js';
import { forEachVendor } from './rig.js';
import { addUsersHook } from './users-hook.js';

await forEachVendor(
  'recall finds each message once after a transcript is lost, and never a blocked one',
  async (t, rig) => {
    const { box, model, vendor } = rig;
    const found = async () =>
      (await box.records('oct-recall', ['osprey'])).map(({ engine, text }) => `${engine}: ${text}`);
    await addUsersHook(rig, 'UserPromptSubmit', 'if grep -q passw; then echo no >&2; exit 2; fi');
    await rig.create();
    model.script([say('An osprey, then.')]);
    await rig.send('The word is osprey.');
    t.equal((await box.run('oct-send', ['My password is osprey2.'])).code, 1);
    t.same(await found(), [`${vendor}: An osprey, then.`, `${vendor}: The word is osprey.`]);

    await box.stopDaemon();
    const files = fs.readdirSync(box.home, { recursive: true, encoding: 'utf8' });
    for (const file of files) if (/\/(?:projects|sessions)\/.*\.jsonl$/.test(file)) fs.rmSync(`${box.home}/${file}`);
    const fromRecord = ['oct: An osprey, then.', 'oct: The word is osprey.'];
    t.same(await found(), fromRecord);

    await rig.send('One more osprey.');
    t.same(await found(), [`${vendor}: One more osprey.`, ...fromRecord]);
  },
);
