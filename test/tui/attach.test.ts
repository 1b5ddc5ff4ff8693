import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { needs } from '../support/needs.js';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { until } from '../support/wait.js';
import { PNG } from './images.js';
import { composing, prepare } from './launch.js';
import { Pane } from './tmux.js';

const picture = (label: string) => Buffer.concat([PNG, Buffer.from(label)]);

function storedFiles(sandbox: Sandbox) {
  const folder = path.join(sandbox.workspace, '.oct/attachments');
  const names = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.png'));
  return Object.fromEntries(names.map((name) => [path.basename(name), fs.readFileSync(path.join(folder, name))]));
}

t.test('images from the X11 clipboard', needs('tmux', 'Xvfb', 'xclip'), async (t) => {
  const { sandbox, agent, pane, start } = await prepare(t);
  const server = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-noreset'], { env: sandbox.env });
  sandbox.onClose(() => server.kill());
  const env = { DISPLAY: `:${String((await once(server.stdout, 'data'))[0]).trim()}` };
  const copy = async (type: string, bytes: Buffer) => {
    const selection = ['-selection', 'clipboard', '-target', type];
    sandbox.start('xclip', [...selection, '-quiet', sandbox.write('../copied', bytes)], { env });
    await until(async () => (await sandbox.run('xclip', [...selection, '-out'], { env })).stdout === bytes.toString());
  };
  await start(`DISPLAY=${env.DISPLAY} oct-tui`);

  await copy('UTF8_STRING', Buffer.from('only text'));
  await pane.press('M-v');
  await pane.shows('The clipboard holds no', '"path/to/image.png"');

  const ways = [() => pane.enter('/attach'), () => pane.press('M-v'), () => pane.press('F9'), () => pane.press('C-v')];
  for (const [index, attach] of ways.entries()) {
    await copy('image/png', picture(`picture ${index + 1}`));
    await attach();
    await pane.shows(`Attached [image${index + 1}] from the clipboard`);
  }
  await pane.shows(composing('[image1] [image2] [image3] [image4]'));

  await pane.press('Left', 'Left', 'BSpace', 'BSpace', 'End');
  await pane.enter('Compare');
  const turn = await agent.nextTurn();
  t.match(turn.text, /^\[image1\] \[image2\] \[image4\] Compare\n+Attached file: \S+image1\.png/);
  t.same(
    storedFiles(sandbox),
    { 'image1.png': picture('picture 1'), 'image2.png': picture('picture 2'), 'image4.png': picture('picture 4') },
    'the image whose marker was deleted was never uploaded',
  );
  await pane.shows('▣ image4.png');
});

t.test('a file goes as bytes over --url, and waits for a turn of its own', needs('tmux'), async (t) => {
  const remote = new Sandbox(t, { defaultEngine: 'claude' });
  const agent = new StandIn(remote);
  await remote.newSession({ name: 'far' });
  const local = new Sandbox(t, {}, { OCT_KEY: remote.ownerKey });
  const shot = local.write(`${local.home}/my shots/é 1.png`, picture('shot'));
  local.write('huge.png', Buffer.alloc(10 * 2 ** 20 + 1));
  local.write('notes.txt', 'Notes');
  const pane = await Pane.open(local);
  await pane.enter(`oct-tui -s far --url ${(await remote.status()).url}`);
  await pane.shows('far · claude');

  await pane.enter('Work');
  const first = (await agent.nextTurn()).startTool('make');
  await pane.press('F9');
  await pane.shows('There is no clipboard here', '"path/to/image.png"');
  await pane.enter('/attach huge.png');
  await pane.shows('over the limit of 10 MiB', composing('Steer the agent'));
  await pane.press('Up');
  await pane.shows(composing('/attach huge.png'));

  await pane.press('C-u');
  await pane.enter('/attach "~/my shots/é 1.png"');
  await pane.shows('Attached [image1] é 1.png');
  fs.rmSync(shot);
  // A draft that was dropped comes back with its image.
  await pane.press('C-c');
  await pane.shows(composing('Steer the agent'));
  await pane.press('Up');
  await pane.shows(composing('[image1]'));
  await pane.enter('And this?');
  await pane.shows('▌ [image1] And this?', 'Queued: it waits for its own turn', '1 pending');
  t.same(first.steers, []);

  await pane.enter('/attach notes.txt');
  await pane.shows(composing('[file1]'));
  await pane.enter('Never mind');
  await pane.shows('2 pending');
  await pane.enter('/cancel');
  await pane.shows('1 pending', 'Running make');

  first.endTool().finish('Made.');
  t.match((await agent.nextTurn()).text, /And this\?\n+Attached file: /);
  t.notMatch(await pane.shows(/● Made\.\n[^]*▌ \[image1\] And this/), 'Queued', 'it moves below the answer before it');
  t.same(Object.values(storedFiles(remote)), [picture('shot')]);
  t.notOk(fs.existsSync(path.join(local.octHome, 'oct.db')), 'no daemon was started on this side');
});
