import fs from 'node:fs';
import path from 'node:path';
import t, { type Test } from 'tap';
import { Database } from '../../lib/store/database.js';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { TerminalConversation } from '../support/transcript.js';
import { until } from '../support/wait.js';

const copyOf = (box: Sandbox, file: string) => file.replace(`${box.home}/.`, `${box.octHome}/archive/`);
const archived = async (box: Sandbox) => (await box.records('oct-archive', ['list'])).map(({ id }) => id);

async function adopted(t: Test) {
  const box = new Sandbox(t);
  const conversation = new TerminalConversation(box).exchange('Which bird?', 'An osprey.');
  const adopt = async () => {
    await box.output('oct-session', ['adopt', conversation.id, '--name', 'birds']);
    await until(() => fs.existsSync(copyOf(box, conversation.file)), 'the copy', 20_000);
  };
  return { box, conversation, adopt };
}

await t.test("a session's transcript, side files and helpers are kept until rm", async (t) => {
  const { box, conversation, adopt } = await adopted(t);
  const folder = conversation.file.replace('.jsonl', '');
  const beside = ['tool-results/big.txt', 'subagents/agent-1.jsonl'].map((name) =>
    box.write(`${folder}/${name}`, '{}\n'),
  );
  new TerminalConversation(box).exchange('Not adopted.', 'No.');
  await adopt();
  t.same(
    beside.map((file) => fs.existsSync(copyOf(box, file))),
    [true, true],
  );
  t.same(await archived(box), [conversation.id]);
  fs.rmSync(path.dirname(conversation.file), { recursive: true });
  t.match(await box.output('oct-recall', ['-s', 'birds', 'osprey']), 'An osprey.');
  await box.output('oct-session', ['rm', '-s', 'birds']);
  t.same(await archived(box), []);
  t.equal((await box.run('oct-recall', ['--all', 'osprey'])).stdout, '');
});

for (const when of ['before', 'after']) {
  await t.test(`rm leaves a copy that the user asked for ${when} the adoption`, async (t) => {
    const { box, conversation, adopt } = await adopted(t);
    if (when === 'before') await box.output('oct-archive');
    await adopt();
    if (when === 'after') await box.output('oct-archive');
    await box.output('oct-session', ['rm', '-s', 'birds']);
    t.same(await archived(box), [conversation.id]);
  });
}

await t.test("setup does not bring a removed session's copy back, but using the conversation does", async (t) => {
  const { box, conversation, adopt } = await adopted(t);
  await adopt();
  await box.output('oct-session', ['rm', '-s', 'birds']);
  const other = new TerminalConversation(box).exchange('Hello.', 'Hi.');
  await box.output('oct', ['setup']);
  t.same(await archived(box), [other.id]);
  await box.output('oct-hook', ['--keep'], { input: JSON.stringify({ session_id: conversation.id }) });
  t.same(new Set(await archived(box)), new Set([conversation.id, other.id]));
});

await t.test('recall finds what an older copy of the transcript lacks, once', async (t) => {
  const { box, conversation, adopt } = await adopted(t);
  const older = fs.readFileSync(conversation.file);
  conversation.exchange('And the other?', 'A heron.');
  await adopt();
  fs.writeFileSync(conversation.file, older);
  const counts = async () => {
    const found = ['osprey', 'heron', 'plover'].map((word) => box.run('oct-recall', ['-s', 'birds', word, '--json']));
    return (await Promise.all(found)).map(({ stdout }) => stdout.split('\n').length - 1);
  };
  t.same(await counts(), [1, 1, 0]);
  conversation.exchange('And a third?', `A plover. ${'It is small. '.repeat(100)}`);
  await box.output('oct-archive');
  t.same(await counts(), [1, 1, 1]);
});

await t.test('Claude is not started while it would delete a transcript that cannot be copied', async (t) => {
  const { box, conversation } = await adopted(t);
  const agent = new StandIn(box);
  agent.onTurn = (turn) => turn.finish('Done.');
  const longAgo = new Date(Date.now() - 40 * 86_400_000);
  fs.utimesSync(conversation.file, longAgo, longAgo);
  const obstacle = box.write(`${box.octHome}/archive/claude`, 'A file where the folder should be.');
  await box.output('oct-session', ['adopt', conversation.id]);
  const session = await box.newSession({ engine: 'claude' });
  t.match(await box.run('oct-send', ['-s', session, 'Go.']), { code: 1, stderr: /it would delete .*could not copy/ });
  t.equal(agent.processes.length, 0);
  fs.rmSync(obstacle);
  t.equal(await box.output('oct-send', ['-s', session, 'Go.']), 'Done.');
});

await t.test('a removal that a kill cut short is finished at the next start', async (t) => {
  const { box, adopt } = await adopted(t);
  await adopt();
  const [{ id: session }] = await box.records('oct-session', ['ls']);
  await box.stopDaemon();
  const database = await Database.open(path.join(box.octHome, 'oct.db'));
  await database.query(
    `WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted LIMIT 100000)
     INSERT INTO events SELECT NULL, ?, '', 'usage', n, 0, 0, NULL, '{}' FROM counted`,
    session,
  );
  await database.close();

  const { pid } = await box.status();
  const channel = await box.connect();
  channel.onEvent = ({ type }) => type === 'cleared' && process.kill(pid, 'SIGKILL');
  await channel.request('subscribe', { session });
  await t.rejects(channel.request('session.remove', { session }));
  t.same((await (await box.connect()).request('session.list', {})).sessions, []);
  t.same(await archived(box), []);
});
