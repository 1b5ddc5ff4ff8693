import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { until } from '../support/wait.js';
import { say, shell } from './model/script.js';
import { forEachVendor, Rig } from './rig.js';
import { VendorSandbox } from './sandbox.js';

/** The word is in no command and no answer, and comes too late in the output to be in the transcript itself. */
const LARGE_OUTPUT = shell('seq 1 20000; echo YEmbErg | tr A-Z a-z; seq 1 20000');

function backdate(box: VendorSandbox) {
  const projects = path.join(box.home, '.claude/projects');
  const files = (fs.readdirSync(projects, { recursive: true }) as string[]).map((name) => path.join(projects, name));
  const longAgo = new Date(Date.now() - 40 * 86_400_000);
  for (const file of files) fs.utimesSync(file, longAgo, longAgo);
  // Claude Code notes here when it last cleaned up.
  fs.rmSync(path.join(box.home, '.claude/.last-cleanup'), { force: true });
  return files.filter((file) => /\.(jsonl|txt)$/.test(file));
}

async function letClaudeDelete(box: VendorSandbox, files: string[]) {
  await box.output('oct-session', ['new', '--name', 'other', '--engine', 'claude']);
  await box.output('oct-send', ['-s', 'other', 'Something else.']);
  await until(() => !files.some((file) => fs.existsSync(file)), "Claude's clean-up");
}

await t.test(
  'a session from before the archive existed survives the clean-up of a Claude that oct starts',
  async (t) => {
    const rig = new Rig(await VendorSandbox.start(t), 'claude');
    const { box } = rig;
    await rig.create('--permissions', 'edits');
    rig.model.script([LARGE_OUTPUT], [say('Done.')]);
    await rig.send('Count.');
    await box.stopDaemon();
    fs.rmSync(path.join(box.octHome, 'archive'), { recursive: true, force: true });
    await letClaudeDelete(box, backdate(box));
    t.match(await box.output('oct-recall', ['-s', 'chat', 'yemberg']), 'yemberg');
  },
);

await t.test('so does an old conversation that was just adopted', async (t) => {
  const box = await VendorSandbox.start(t);
  box.write('word.txt', 'The word is osprey.');
  box.model.script([shell('cat word.txt')], [say('Done.')]);
  const id = await box.beginInTerminal('claude', 'Read it.');
  const files = backdate(box);
  await box.output('oct-session', ['adopt', id, '--name', 'chat']);
  await letClaudeDelete(box, files);
  t.match(await box.output('oct-recall', ['-s', 'chat', 'osprey']), 'The word is osprey.');
});

await t.test("after setup, a terminal's conversations are kept with no daemon and no cron", async (t) => {
  const box = await VendorSandbox.start(t);
  const before = await box.beginInTerminal('claude', 'The word is osprey.');
  await box.output('oct', ['setup']);
  box.model.script([say('The other is heron.')]);
  const after = await box.beginInTerminal('claude', 'And the other?');
  t.notOk(fs.existsSync(path.join(box.octHome, 'oct.sock')));
  fs.rmSync(path.join(box.home, '.claude/projects'), { recursive: true });
  t.match(await box.output('oct-recall', ['-s', before, 'osprey']), 'The word is osprey.');
  t.match(await box.output('oct-recall', ['-s', after, 'heron']), 'The other is heron.');
});

await forEachVendor("a turn's tool output is kept when its transcript is deleted", async (t, rig) => {
  const { box, vendor } = rig;
  await rig.create();
  box.write('build.log', 'error E4471 in the cart\n');
  rig.model.script([shell('cat build.log')], [say('It failed.')]);
  await rig.send('Build it.');
  await box.stopDaemon();
  fs.rmSync(path.join(box.home, vendor === 'claude' ? '.claude/projects' : '.codex/sessions'), { recursive: true });
  t.match(await box.output('oct-recall', ['E4471']), 'error E4471 in the cart');
});
