import fs from 'node:fs';
import { forEachAgent } from './acp-rig.js';
import { occurrences, say, shell } from './model/script.js';
import { forEachVendor, summarise, type Rig } from './rig.js';

async function idOf({ box }: Rig, session: string, text: string) {
  return (await box.records('oct-tail', ['-s', session, '-n', '100'])).find((entry) => entry.text === text).id;
}

async function recalls({ box }: Rig<string>, session: string, words: string[]) {
  const found = await Promise.all(words.map((word) => box.run('oct-recall', ['-s', session, word])));
  return words.filter((_, index) => found[index]!.code === 0);
}

await forEachVendor(
  'a fork keeps tool output and recall of the shared past, and not of the other branch',
  async (t, rig) => {
    const { box, model } = rig;
    const inContext = (...texts: string[]) => texts.filter((text) => occurrences(model.last, text) > 0);
    const WORDS = ['alpha42', 'bravo42', 'charlie42'];
    await rig.create('--permissions', 'full');
    for (const word of ['alpha', 'bravo', 'charlie'])
      model.script([shell(`echo ${word}$((6*7))`)], [say(`Ran ${word}.`)]);
    await rig.send('First step.');
    await box.output('oct-compact', ['-s', 'chat']);
    await rig.send('Second step.');
    await rig.send('Third step.');

    const unknown = await box.run('oct-session', ['fork', '--at', 'nothing']);
    t.same([unknown.code, unknown.stderr.includes(await idOf(rig, 'chat', 'Second step.'))], [2, true]);

    const requests = model.requests.length;
    await rig.session('fork', '--name', 'late', '--at', await idOf(rig, 'chat', 'Third step.'));
    t.equal(model.requests.length, requests, 'forking calls no model');
    t.same(await recalls(rig, 'late', WORDS), ['alpha42', 'bravo42']);
    const [hit] = await box.records('oct-recall', ['-s', 'late', 'alpha42']);
    const around = await box.output('oct-recall', ['-s', 'late', '--show', hit.id, '-C', '20']);
    t.same([around.includes('alpha42'), around.includes('charlie')], [true, false]);
    await rig.session('rm', 'chat');
    await rig.send('-s', 'late', 'Another way.');
    t.same(inContext('bravo42', 'charlie42', 'Third step.', '<oct-catch-up>'), ['bravo42']);
    t.same(summarise(await box.records('oct-tail', ['-s', 'late', '-n', '100'])), [
      'user: First step.',
      'assistant: Ran alpha.',
      'user: Second step.',
      'assistant: Ran bravo.',
      'system: This session is a fork of chat. The files are as that session left them.',
      'user: Another way.',
      'assistant: ok',
    ]);
    t.same(await recalls(rig, 'late', WORDS), ['alpha42', 'bravo42']);
    t.equal(
      (await box.records('oct-recall', ['-s', 'late', 'bravo42'])).filter(({ kind }) => kind === 'tool_output').length,
      1,
    );

    await rig.session('fork', 'late', '--name', 'early', '--at', await idOf(rig, 'late', 'Second step.'));
    await rig.send('-s', 'early', 'Yet another.');
    t.same(inContext('fixing the build', 'bravo42', 'Another way.', '<oct-catch-up>'), ['fixing the build']);
    t.same(await recalls(rig, 'early', WORDS), ['alpha42']);

    await rig.session('fork', 'late', '--name', 'empty', '--at', await idOf(rig, 'late', 'First step.'));
    await rig.send('-s', 'empty', 'From the start.');
    t.same([inContext('First step.', 'fixing the build'), await recalls(rig, 'empty', WORDS)], [[], []]);
  },
);

await forEachVendor('an adopted conversation forks before a compaction, and during a turn', async (t, rig) => {
  const { box, model, vendor } = rig;
  const counts = (...texts: string[]) => texts.map((text) => occurrences(model.last, text));
  model.script([shell('echo DELTA42 | tr A-Z a-z')], [say('Ran it.')]);
  const id = await box.beginInTerminal(vendor, 'In a terminal.');
  await box.output(
    vendor,
    vendor === 'claude'
      ? ['--resume', id, '-p', 'Still there.']
      : ['exec', '--skip-git-repo-check', 'resume', id, 'Still there.'],
  );
  await rig.session('adopt', id, '--name', 'chat');
  await box.output('oct-compact', ['-s', 'chat']);
  await rig.session('fork', '--name', 'fork', '--at', await idOf(rig, 'chat', 'Still there.'));
  await rig.send('-s', 'fork', 'Instead.');
  t.same(counts('delta42', 'In a terminal.', 'Still there.', 'fixing the build'), [1, 1, 0, 0]);

  model.script({ steps: [say('Working')], until: new Promise(() => {}) });
  await rig.send('-s', 'fork', '--no-wait', 'Take your time.');
  await model.request(({ messages }) => messages.includes('Take your time.'));
  await rig.send('-s', 'fork', '--no-wait', 'Still queued.');
  await rig.session('fork', 'fork', '--name', 'whole');
  await rig.send('-s', 'whole', 'Meanwhile.');
  t.same(counts('delta42', 'Instead.', 'Take your time.', 'Still queued.'), [1, 1, 1, 0]);
});

await forEachAgent(
  'a fork that the vendor cannot make gets the digest since the last clear, and outlives the transcript',
  async (t, rig) => {
    const { box, model } = rig;
    await rig.create('--permissions', 'full');
    model.script([shell('ls cleared42')], [say('It failed.')], [shell('ls missing42')], [say('It failed.')]);
    await rig.send('Before the clear.');
    await rig.session('clear');
    await rig.send('Look for echo42.');
    await rig.session('fork', '--name', 'fork');
    await rig.send('-s', 'fork', 'Go on.');
    t.same(
      ['ls missing42', 'cleared42'].map((text) => occurrences(model.last, text) > 0),
      [true, false],
    );
    t.equal((await box.records('oct-recall', ['-s', 'fork', 'echo42'])).length, 1);

    await box.output('oct-compact', ['-s', 'chat']);
    await rig.send('Then foxtrot42.');
    await rig.session('fork', '--name', 'unused');
    await box.output('oct-compact', ['-s', 'chat']);
    // An index that is built at once has both compactions in one segment.
    await box.output('octd', ['stop']);
    fs.rmSync(`${box.octHome}/cache/recall`, { recursive: true });
    const dropped = async (word: string) =>
      (await box.run('oct-recall', ['-s', 'unused', '--compacted', word])).code === 0;
    t.same(
      [await dropped('echo42'), await dropped('foxtrot42')],
      [true, false],
      "the other branch's compaction changes nothing",
    );

    await box.output('octd', ['stop']);
    for (const folder of [`${box.home}/.copilot/session-state`, `${box.octHome}/archive`])
      fs.rmSync(folder, { recursive: true });
    t.same(await recalls(rig, 'unused', ['echo42']), ['echo42']);
  },
  ['copilot'],
);
