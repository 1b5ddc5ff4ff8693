import fs from 'node:fs';
import t from 'tap';
import { Sandbox } from '../support/sandbox.js';

const box = new Sandbox(t, {
  engines: { plain: { protocol: 'command', command: 'sh', args: ['-c', 'cat > prompt; echo Noted.'] } },
});
const prompt = () => fs.readFileSync(`${box.workspace}/prompt`, 'utf8');
const send = (session: string, ...args: string[]) => box.output('oct-send', ['-s', session, ...args]);

await t.test('a session whose context oct keeps forks with its summary, its uploads and its recall', async (t) => {
  await box.output('oct-session', ['new', 'old', '--engine', 'plain']);
  await send('old', 'We like apples.');
  // A checkpoint keeps the last two exchanges.
  await send('old', 'And?');
  await send('old', 'So?');
  await box.output('oct-compact', ['-s', 'old']);
  await send('old', 'We like bananas.');
  await send('old', '--id', 'third', '--attach', box.write('notes.txt', 'text'), 'We like cherries.');
  const summarised = !prompt().includes('apples');
  const { attachments } = (await box.records('oct-tail', ['-s', 'old'])).find(({ id }) => id === 'third');
  await box.output('oct-session', ['fork', 'old', '--at', 'third', '--name', 'new']);
  await box.output('oct-session', ['rm', 'old']);

  await send('new', '--refs', box.write('refs', JSON.stringify(attachments[0])), 'We like dates.');
  const fruits = ['apples', 'bananas', 'cherries', 'dates'];
  t.same([summarised, fruits.filter((fruit) => prompt().includes(fruit))], [true, ['bananas', 'dates']]);
  const searches = await Promise.all(fruits.map((fruit) => box.run('oct-recall', ['-s', 'new', fruit])));
  t.same(
    searches.map(({ code }) => code === 0),
    [true, true, false, true],
  );
});

await t.test('an engine without commands, efforts or a plan mode refuses them', async (t) => {
  const refusals = await Promise.all([
    box.run('oct-send', ['-s', 'new', '--command', 'review']),
    box.run('oct-session', ['set', 'new', '--effort', 'high']),
    box.run('oct-session', ['set', 'new', '--plan']),
  ]);
  t.same(
    refusals.map(({ code }) => code),
    [2, 2, 2],
  );
});
