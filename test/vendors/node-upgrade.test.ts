import fs from 'node:fs';
import path from 'node:path';
import { mcp, occurrences } from './model/script.js';
import { forEachVendor } from './rig.js';
import type { VendorSandbox } from './sandbox.js';

/** Installs Node as Homebrew does, and removes any other version. */
function brewInstall(box: VendorSandbox, version: string) {
  const prefix = box.mkdir('brew');
  fs.rmSync(prefix, { recursive: true });
  const keg = path.join(prefix, 'Cellar/node', version);
  fs.copyFileSync(process.execPath, path.join(box.mkdir(`${keg}/bin`), 'node'), fs.constants.COPYFILE_FICLONE);
  fs.symlinkSync(keg, path.join(box.mkdir('brew/opt'), 'node'));
  fs.rmSync(path.join(box.tools, 'node'));
  fs.symlinkSync(path.join(keg, 'bin/node'), path.join(box.tools, 'node'));
}

await forEachVendor('the entries of setup, and a running daemon, outlast an upgrade of Node', async (t, rig) => {
  const { box, model, vendor } = rig;
  brewInstall(box, '22.1.0');
  await box.output('oct', ['setup']);
  await box.output('octd', ['start']);
  await rig.create();
  brewInstall(box, '22.2.0');

  model.script([mcp('oct', 'send_status_update', { message: 'Halfway.' })]);
  await rig.send('First.');
  t.ok((await rig.chat()).includes('progress: Halfway.'), "the engine has oct's tools");
  await box.output('oct-compact');
  await rig.send('Second.');
  t.equal(occurrences(model.last, '[oct recall]'), 1, 'and its hook');

  model.script([mcp('oct', 'recall', { query: 'osprey' })]);
  await box.beginInTerminal(vendor, 'The word is osprey.');
  t.ok(model.last.tools.includes('mcp__oct__recall'), 'a terminal has the tool');
  t.match(await box.run('oct', ['setup']), { stderr: 'Already set up.' });
});
