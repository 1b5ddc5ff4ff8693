import fs from 'node:fs';
import t from 'tap';
import { WatchedSession } from '../support/chat.js';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { TerminalConversation } from '../support/transcript.js';
import { until } from '../support/wait.js';

const sandbox = new Sandbox(t);
const agent = new StandIn(sandbox);
const channel = await sandbox.connect();

const listed = async (cwd: string) =>
  (await channel.request('conversation.list', { cwd })).conversations.map(({ id }) => id);

/** The text of the message at which the only hit for `q` is placed. */
async function placeOf(q: string) {
  const [hit] = (await channel.request('recall.search', { all: true, q })).results;
  const { session, seq } = await channel.request('recall.locate', { all: true, id: hit!.id });
  if (seq === null) return null;
  return (await channel.request('message.list', { session, before: seq + 1, limit: 1 })).messages[0]!.text;
}

await t.test('pages list each conversation once, even if all have the same time', async (t) => {
  const cwd = sandbox.mkdir('many');
  const conversations = Array.from({ length: 7 }, () => new TerminalConversation(sandbox, { cwd }).exchange('a', 'b'));
  for (const { file } of conversations) fs.utimesSync(file, 1e9, 1e9);
  const pages = [await channel.request('conversation.list', { cwd, limit: 3 })];
  while (pages.at(-1)!.next)
    pages.push(await channel.request('conversation.list', { cwd, limit: 3, before: pages.at(-1)!.next }));
  t.same(
    pages.map((page) => page.conversations.length),
    [3, 3, 1],
  );
  t.same(
    pages.flatMap((page) => page.conversations.map(({ id }) => id)),
    conversations.map(({ id }) => id).sort(),
  );
  t.same((await channel.request('conversation.projects', {})).projects, [
    { cwd, conversations: 7, updated: '2001-09-09T01:46:40.000Z' },
  ]);
});

await t.test("a hit is placed in a terminal's conversation, before and after it is adopted", async (t) => {
  const conversation = new TerminalConversation(sandbox);
  for (let n = 0; n < 60; n++) conversation.exchange(`asked${n}x`, `answered${n}x`);
  const texts = ['asked30x', 'answered31x', 'asked0x', 'answered59x'];
  for (const text of texts) t.equal(await placeOf(text), text);
  await channel.request('session.adopt', { conversation: conversation.id });
  for (const text of texts) t.equal(await placeOf(text), text);
});

await t.test("a hit is placed among oct's own messages, until the chat is cleared", async (t) => {
  const session = await WatchedSession.create(sandbox);
  agent.onTurn = (turn) => turn.runTool('make', `log of ${turn.text}log`).finish(`Reply ${turn.text}reply`);
  for (const text of ['walrus', 'heron', 'otter']) await session.say(text);
  t.equal(await placeOf('"Reply heronreply"'), 'Reply heronreply');
  t.equal(await placeOf('heronlog'), 'heron');
  await session.request('session.clear');
  t.equal(await placeOf('heronlog'), null);
});

await t.test("a removed session's conversations are not listed, unless a terminal continues one", async (t) => {
  const cwd = sandbox.mkdir('removed');
  const conversation = new TerminalConversation(sandbox, { cwd }).exchange('Begin', 'Begun.');
  const { id } = await channel.request('session.adopt', { conversation: conversation.id });
  const session = await WatchedSession.open(sandbox, id);
  agent.onTurn = (turn) => turn.finish('Done.');
  await session.request('session.clear');
  await session.say('Afresh');
  await session.request('session.remove');
  const removedAt = Date.now();
  t.same(await listed(cwd), []);
  await until(() => Date.now() > removedAt + 20);
  conversation.exchange('Go on', 'Going.');
  t.same(await listed(cwd), [conversation.id]);
});

await t.test('an adopted conversation has a context share, and a change of model drops the share', async (t) => {
  const conversation = new TerminalConversation(sandbox).exchange('Begin', 'Begun.');
  const written = fs.readFileSync(conversation.file, 'utf8');
  fs.writeFileSync(conversation.file, written.replace('"role":"assistant"', '$&,"usage":{"input_tokens":50000}'));
  const adopted = await channel.request('session.adopt', { conversation: conversation.id });
  t.hasStrict(adopted, { contextPercent: 25, contextEstimated: true });
  const session = await WatchedSession.open(sandbox, adopted.id);
  agent.onTurn = (turn) => turn.fillContext(60).finish('Done.');
  await session.say('More');
  const { contextPercent, contextEstimated } = await session.record();
  t.same([contextPercent, contextEstimated], [60, undefined]);
  t.equal((await session.request('session.set', { model: 'another' })).contextPercent, null);
});

await t.test('errors that the chats show name no flag, error code or id', async (t) => {
  const refusal = (settings: object) => sandbox.newSession(settings).then(String, ({ message }) => message);
  const cwd = `${sandbox.write('notes.txt', '')}/inside`;
  t.equal(
    await refusal({ cwd }),
    `There is no directory ${cwd} where oct runs; give the full path of one that exists.`,
  );
  await sandbox.newSession({ name: 'taken' });
  t.equal(await refusal({ name: 'taken' }), 'Another session is already called "taken"; choose another name.');
});
