import fs from 'node:fs';
import { matchList } from '../engines/match-list.js';
import { pidsIn, survivors } from '../engines/processes.js';
import { until } from '../support/wait.js';
import { background, delegate, mcp, occurrences, say, shell, think, view } from './model/script.js';
import { forEachVendor, summarise } from './rig.js';

const never = new Promise(() => {});
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC';
/** Runs until the test makes the file `go`. */
const GATED = 'touch begun; until [ -e go ]; do sleep 0.05; done';

await forEachVendor('a turn shows its progress and one answer, and nothing private', async (t, rig) => {
  const { box, model } = rig;
  await rig.create();
  model.script(
    [think('private thought'), say('Running the tests.'), shell('echo private output | tr a-z A-Z')],
    [say('Found the cause.'), delegate('Find the callers.')],
    [say('Fixed.')],
  );
  model.helperReplies.push([say('private helper step'), shell('true')], [say('private helper report')]);

  const live = await box.output('oct-send', ['--json', 'Fix it.']);
  const chat = ['user: Fix it.', 'progress: Running the tests.', 'progress: Found the cause.', 'assistant: Fixed.'];
  t.same(summarise(live), chat);
  t.match(model.last.messages, /PRIVATE OUTPUT/);
  t.same(model.helperReplies, []);
  matchList(t, await rig.events('usage'), [{ available: true, inputTokens: 5000, outputTokens: 250 }]);
  const { conversation, contextPercent } = await rig.show();
  t.type(contextPercent, 'number');

  await box.stopDaemon();
  t.same(await rig.chat(), chat, 'after a restart');
  t.notMatch(live + JSON.stringify(await rig.events()), /private (thought|OUTPUT|helper)/i);

  box.write('notes.txt', 'inlined by a mention');
  const literal = `/clear @${rig.file('notes.txt')}`;
  t.equal(await rig.send(literal), 'ok');
  t.same(
    [literal, 'Fix it.', 'inlined by'].map((text) => occurrences(model.last, text)),
    [1, 1, 0],
    'text is literal',
  );
  t.equal((await rig.show()).conversation.id, conversation.id);
  t.equal(model.last.body.split('You are reached through oct').length, 2, 'a resume repeats no instructions');
});

await forEachVendor('a change of model or engine keeps the context', async (t, rig) => {
  const { model, vendor } = rig;
  const counts = (...texts: string[]) => texts.map((text) => occurrences(model.last, text));
  await rig.create();
  model.script([say('Noted: heron.')]);
  await rig.send('The word is osprey.');
  const before = (await rig.show()).conversation;

  const other = vendor === 'claude' ? 'claude-sonnet-4-6' : 'gpt-6.2-sol';
  await rig.session('set', '--model', other);
  await rig.send('Second.');
  const after = (await rig.show()).conversation;
  t.equal(JSON.parse(model.last.body).model, other);
  t.same([after.id === before.id, after.fingerprint === before.fingerprint], [true, false]);
  t.same(counts('osprey', 'heron'), [1, 1]);

  await rig.session('set', '--engine', vendor === 'claude' ? 'codex' : 'claude', '--model', '');
  model.script([say('Noted: wren.')]);
  await rig.send('Also remember plover.');
  t.same(counts('osprey', 'heron', 'plover'), [1, 1, 1]);

  await rig.session('set', '--engine', vendor);
  await rig.send('Back again.');
  t.same(counts('osprey', 'heron', 'plover', 'wren'), [1, 1, 1, 1]);
  t.equal((await rig.show()).conversation.id, before.id);
});

await forEachVendor('a steer reaches the model once, unless a stop withdraws it', async (t, rig) => {
  const { box, model } = rig;
  const steer = (text: string) => rig.send('--steer', '--no-wait', text);
  await rig.create('--permissions', 'full');

  model.script([shell(GATED)], [say('Steered.')]);
  const first = rig.send('Start.');
  await until(() => rig.has('begun'));
  await steer('Use pnpm.');
  box.write('go', '');
  // If Codex reads the steer only after the tool has ended, it asks the model once more.
  t.match(await first, /^(Steered\.|ok)$/);
  t.same(await rig.endings(2), ['done', 'done']);
  t.equal(occurrences(model.last, 'Use pnpm.'), 1, 'during a tool');

  let finish!: (value?: unknown) => void;
  model.script({ steps: [say('Nearly done.')], until: new Promise((resolve) => (finish = resolve)) });
  await rig.send('--no-wait', 'Write it up.');
  await model.request((request) => occurrences(request, 'Write it up.') > 0);
  await steer('In French.');
  finish();
  t.same(await rig.endings(4), ['done', 'done', 'done', 'done']);
  t.equal(occurrences(model.last, 'In French.'), 1, 'during the answer');

  // Neither vendor reads a steer while this call waits.
  model.script([mcp('oct', 'request_user_approval', { summary: 'Release', question: 'Ship it?' })]);
  await rig.send('--no-wait', 'Ask me.');
  await rig.approval();
  await steer('Try the other branch.');
  await rig.session('stop');
  t.same((await rig.endings(6)).slice(4), ['stopped', 'stopped']);
  await rig.send('Go on.');
  t.equal(occurrences(model.last, 'Try the other branch.'), 0, 'a stop withdraws it');
});

await forEachVendor('a stop ends the running command, and keeps the conversation', async (t, rig) => {
  await rig.create('--permissions', 'full');
  rig.model.script([shell('echo $$ > pid; sleep 300')]);
  await rig.send('--no-wait', 'Work on osprey.');
  const pids = await pidsIn(rig.file('pid'), 1);
  await rig.session('stop');
  t.same(await survivors(pids), []);
  t.equal(await rig.send('Go on.'), 'ok');
  t.same(await rig.endings(2), ['stopped', 'done']);
  t.equal(occurrences(rig.model.last, 'osprey'), 1);
});

await forEachVendor('a clear during a turn leaves nothing behind', async (t, rig) => {
  const { box, model } = rig;
  await rig.create('--permissions', 'full');
  model.script([say('Old progress.'), shell('echo $$ > pid; sleep 300')], [say('Old answer.')]);
  const running = box.run('oct-send', ['Old request.']);
  const pids = await pidsIn(rig.file('pid'), 1);
  const old = (await rig.show()).conversation.id;
  await rig.send('--no-wait', 'Old queued request.');
  await rig.session('clear', '-s', 'chat');
  t.not((await running).code, 0);
  t.same(await survivors(pids), []);
  t.hasStrict(await rig.show(), { state: 'idle', conversation: null });

  model.replies.length = 0;
  await rig.send('New request.');
  t.same(await rig.chat(), ['user: New request.', 'assistant: ok']);
  t.notMatch(model.last.messages, /Old (progress|answer|request|queued)/);
  t.not((await rig.show()).conversation.id, old);
});

await forEachVendor('work in the background is kept, and what the vendor says of it is a turn', async (t, rig) => {
  const { box, model, vendor } = rig;
  await rig.create('--permissions', 'full');
  model.script([background(GATED)], [say('Started the build.')], [say('The build has ended.')]);
  t.equal(await rig.send('Build it.'), 'Started the build.');
  t.equal((await box.run('oct-compact')).code, 6, 'a compaction would end it');

  box.write('go', '');
  // Only Claude Code starts a turn when a command ends.
  if (vendor === 'claude') {
    t.same(await rig.endings(2), ['done', 'done']);
    t.equal((await rig.chat()).at(-1), 'assistant: The build has ended.');
  }
  t.ok(await until(async () => (await box.run('oct-compact')).code === 0));
});

await forEachVendor('the agent opens an attached image by its path', async (t, rig) => {
  const { box, model } = rig;
  await rig.create();
  await box.run('git', ['init', '-q']);
  const shot = `${box.root}/shot 1.png`;
  fs.writeFileSync(shot, Buffer.from(PIXEL, 'base64'));
  model.script((request) => {
    t.notMatch(request.messages, /iVBOR/, 'its bytes are not pushed into the prompt');
    return [view(/Attached file: (.*?\.png)/.exec(request.messages)![1]!)];
  });
  await rig.send('-a', shot, 'What is this?');
  t.match(model.last.messages, /"type":"(input_)?image".*iVBOR/);
  t.same(await rig.events('approval'), []);
});

await forEachVendor('nothing goes on working after the daemon is killed', async (t, rig) => {
  const { box, model } = rig;
  await rig.create('--permissions', 'full');
  model.script([shell('(nohup sleep 300 >/dev/null 2>&1 & echo $! >> pids); echo $$ $PPID >> pids; sleep 300')]);
  model.script({ steps: [say('Too late.')], until: never });
  await rig.send('--no-wait', 'Work on osprey.');
  const pids = await pidsIn(rig.file('pids'), 3);
  await box.stopDaemon('SIGKILL');
  t.same(await survivors(pids), []);
  t.equal(model.requests.length, 1);

  model.replies.length = 0;
  t.equal(await rig.send('Go on.'), 'ok');
  t.same(await rig.endings(2), ['failed', 'done']);
  t.equal(occurrences(model.last, 'osprey'), 1);
});
