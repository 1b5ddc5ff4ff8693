// A transcript loses turns while its vendor, which still remembers them, goes on running.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pidsIn } from '../engines/processes.js';
import { until } from '../support/wait.js';
import { occurrences, say, shell } from './model/script.js';
import { forEachVendor, type Rig } from './rig.js';

const WORDS = ['osprey', 'heron', 'plover', 'wren'];

const FULL_DISK = 'lies on a disk that is full for two turns';

const transcriptFolder = ({ box, vendor }: Rig) =>
  path.join(box.home, vendor === 'claude' ? '.claude/projects' : '.codex/sessions');

/** Sends a message and waits until the transcript holds its answer. Returns the transcript. */
async function tell(rig: Rig, word: string) {
  rig.model.script([say(`Noted ${word.toUpperCase()}.`)]);
  await rig.send(`Remember ${word}.`);
  const { id } = (await rig.show()).conversation;
  const folder = transcriptFolder(rig);
  return until(() => {
    const name = fs
      .readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .find((each) => each.endsWith(`${id}.jsonl`));
    return (
      name && fs.readFileSync(path.join(folder, name), 'utf8').includes(word.toUpperCase()) && path.join(folder, name)
    );
  });
}

const HARMS: Record<string, (rig: Rig, file: string, older: Buffer) => Promise<unknown>> = {
  'is replaced by an older copy': async (rig, file, older) => {
    await tell(rig, 'plover');
    await tell(rig, 'wren');
    fs.writeFileSync(file, older);
  },
  'is replaced by an older copy and then grows': async (rig, file, older) => {
    await tell(rig, 'plover');
    fs.writeFileSync(file, older);
    await rig.send('Remember wren.');
  },
  'is deleted': async (rig, file) => {
    fs.rmSync(file);
    await rig.send('Remember plover.');
    await rig.send('Remember wren.');
  },
  [FULL_DISK]: async (rig) => {
    const filler = path.join(transcriptFolder(rig), 'filler');
    await rig.box.run('sh', ['-c', 'cat /dev/zero > "$0"', filler]);
    await rig.send('Remember plover.');
    await rig.send('Remember wren.');
    await rig.box.stopDaemon();
    fs.rmSync(filler);
  },
};

for (const [harm, inflict] of Object.entries(HARMS)) {
  await forEachVendor(`the model is caught up when its transcript ${harm}`, async (t, rig) => {
    if (harm === FULL_DISK) {
      if (process.platform !== 'linux') return t.pass('needs a mount namespace', { skip: true });
      const disk = rig.box.mkdir(transcriptFolder(rig));
      execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'small', disk]);
      rig.box.onClose(() => execFileSync('umount', ['--lazy', disk]));
    }
    await rig.create();
    const file = await tell(rig, 'osprey');
    const older = fs.readFileSync(file);
    await tell(rig, 'heron');
    await inflict(rig, file, older);
    await rig.box.stopDaemon();

    const missed = async () => {
      const { code, stderr } = await rig.box.run('oct-send', ['Which birds?']);
      return {
        code,
        words: WORDS.filter((word) => occurrences(rig.model.last, `Remember ${word}.`) === 0),
        told: /lost/.test(stderr),
      };
    };
    t.same(await missed(), { code: 0, words: [], told: true });
    await rig.box.stopDaemon();
    t.same(await missed(), { code: 0, words: [], told: false }, 'and that lasts');
  });
}

await forEachVendor('a whole transcript is never taken for a damaged one', async (t, rig) => {
  const { box, model } = rig;
  await rig.create('--permissions', 'full');
  model.script([say('Looking.'), shell('true')], [say('Done.')]);
  await rig.send('Remember osprey.');
  model.script([shell('echo $$ > pid; sleep 300')]);
  await rig.send('--no-wait', 'Work.');
  await pidsIn(rig.file('pid'), 1);
  await rig.session('stop');
  model.script({ status: 401, type: 'authentication_error', message: 'No.' });
  await box.run('oct-send', ['Fail.']);
  await box.output('oct-compact');
  await box.stopDaemon();
  await rig.send('Go on.');
  t.same(
    (await rig.chat()).filter((line) => line.startsWith('system')),
    [],
  );
  t.notMatch(model.last.messages, /oct-catch-up/);
});
