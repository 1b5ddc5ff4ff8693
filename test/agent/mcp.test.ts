import path from 'node:path';
import t from 'tap';
import { matchList } from '../engines/match-list.js';
import { Sandbox } from '../support/sandbox.js';
import { until } from '../support/wait.js';
import { McpClient } from './mcp-client.js';
import { claudeConversation, codexConversation } from './transcripts.js';

const box = new Sandbox(t);
const mine = claudeConversation(box, 'first heron', 'second heron', `long heron ${'x'.repeat(5000)} tail-end`);
const other = claudeConversation(box, 'another heron');

await t.test('it speaks MCP, and outlives bad input', async (t) => {
  const mcp = new McpClient(box);
  t.equal((await mcp.request('server/discover')).error.code, -32_601);
  const greet = async (protocolVersion: string) => (await mcp.request('initialize', { protocolVersion })).result;
  const { protocolVersion, capabilities } = await greet('2025-06-18');
  t.strictSame([protocolVersion, capabilities], ['2025-06-18', { tools: {} }]);
  t.match(await greet('1999-01-01'), { protocolVersion: '2025-11-25' });
  mcp.server.child.stdin.write('{"cut\r\n\nnull\n[]\n');
  const { tools } = (await mcp.request('tools/list')).result;
  t.same(
    mcp.replies.filter(({ id }) => id === null).map(({ error }) => error.code),
    [-32_700, -32_600, -32_600],
  );
  t.equal(tools.length, 1, 'a terminal has no chat to post to');
  t.match(tools[0], { name: 'recall', annotations: { readOnlyHint: true }, _meta: { 'anthropic/alwaysLoad': true } });
  t.equal((await mcp.request('tools/call', { name: 'send_status_update' })).error.code, -32_602);
  t.match(await mcp.call('recall', { query: 'heron' }), /^FAILED: Nothing says which conversation/, 'not by directory');
  mcp.server.child.stdin.end();
  t.match(await mcp.server.done, { code: 0, stderr: /^$/ });
});

await t.test('recall searches, pages and shows, in one conversation only', async (t) => {
  const mcp = new McpClient(box, { CLAUDE_CODE_SESSION_ID: mine.id, OCT_SESSION: other.id });
  const page = await mcp.call('recall', { query: 'heron', exact: true, limit: 2, tool: null, since: '' });
  t.match(page, /long heron x+…\[cut\][^]*second heron[^]*in full/);
  const rest = await mcp.call('recall', { kind: 'typed', ...JSON.parse(/\{"before".*\}/.exec(page)![0]) });
  t.match(rest, 'first heron');
  t.notMatch(rest, /second|another|There are more/);

  const show = /\[(\S+)\]\n/.exec(page)![1];
  const start = await mcp.call('recall', { show, maxChars: 3000, context: 1 });
  t.match(start, /second heron[^]*long heron/);
  t.match(await mcp.call('recall', { show, ...JSON.parse(/\{"offset".*\}/.exec(start)![0]) }), /tail-end$/);

  t.match(await mcp.call('recall', { query: 'heron', kind: ['reply', 'summary'] }), /^Nothing matches/);
  t.match(await mcp.call('recall', { query: 'heron', limit: 51 }), /^FAILED: .*50/);
  t.match(await mcp.call('recall', { query: 'heron', all: true }), /^FAILED: recall has no argument "all"/);
  t.match(await mcp.call('recall', { query: 'heron', session: other.id }), /^FAILED: .*one session only/);

  await box.stopDaemon('SIGKILL');
  t.match(await mcp.call('recall', { query: 'first' }), 'first heron', 'after the daemon was killed');
});

await t.test("the conversation is the vendor's, even with the owner's key", async (t) => {
  const record = (sessionId: string) =>
    box.write(path.join(box.home, `.claude/sessions/${process.pid}.json`), JSON.stringify({ sessionId }));
  record(mine.id);
  const mcp = new McpClient(box, { CLAUDE_CODE_SESSION_ID: mine.id, OCT_KEY: box.ownerKey });
  t.match(await mcp.call('recall', { query: 'another', session: other.id }), /^FAILED/);
  record(other.id);
  t.match(await mcp.call('recall', { query: 'heron' }), /^.*\n +another heron$/, 'it follows a /clear');
  const { id } = codexConversation(box, 'a heron in Codex');
  t.match(await mcp.call('recall', { query: 'heron' }, { sessionId: id, threadId: 'helper' }), 'a heron in Codex');
});

await t.test("a session's key brings its chat", async (t) => {
  const session = await box.newSession();
  const owner = await box.connect();
  const { key } = await owner.request('session.key', { session });
  const mcp = new McpClient(box, { OCT_KEY: key, CLAUDE_CODE_SESSION_ID: mine.id });
  t.same(await mcp.toolNames(), ['recall', 'send_status_update', 'request_user_approval']);
  t.match(await mcp.call('recall', { query: 'heron' }), /^No transcript was found/, 'the key alone counts');

  t.match(await mcp.call('send_status_update', { message: 'Found it.', stage: 'testing', progress: 40 }), /^Sent/);
  matchList(t, (await owner.request('message.list', { session })).messages, [{ text: /Found it/, progress: true }]);
  t.match(await mcp.call('send_status_update', {}), /^FAILED: .*"message" is missing/);

  const question = { summary: 'The table is unused.', question: 'Drop it?', options: ['Yes', 'Keep it'] };
  const pending = async () => (await owner.request('history', { session })).approvals;
  const asked = () => until(async () => (await pending())[0], 'the question');
  for (const [answer, verdict] of [
    ['Keep it', 'The user answered: Keep it'],
    ['deny', 'Do not go ahead'],
  ] as const) {
    const result = mcp.call('request_user_approval', question);
    t.match(await asked(), question);
    t.ok((await mcp.request('ping')).result, 'other requests are served meanwhile');
    await owner.request('approval.answer', { session, answer });
    t.match(await result, verdict);
  }

  const ask = () => mcp.begin('tools/call', { name: 'request_user_approval', arguments: question });
  const cancelled = ask();
  await asked();
  mcp.write({ method: 'notifications/cancelled', params: { requestId: cancelled } });
  await until(async () => (await pending()).length === 0, 'a cancelled question to be withdrawn');

  ask();
  await asked();
  mcp.server.child.stdin.end();
  t.equal((await mcp.server.done).code, 0, 'a waiting call does not outlive its vendor');
  await until(async () => (await pending()).length === 0, 'the question to be withdrawn');
  t.notOk(mcp.replies.some(({ id }) => id === cancelled));
});

await t.test('--url reaches a daemon from a machine with no home of its own', async (t) => {
  const session = await box.output('oct-session', ['adopt', claudeConversation(box, 'a distant heron').id]);
  const env = { HOME: box.mkdir('elsewhere'), OCT_KEY: await box.output('oct-session', ['key', session]) };
  const params = { name: 'recall', arguments: { query: 'heron' } };
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`;
  t.match(await box.output('oct-mcp', ['--url', (await box.status()).url], { env, input }), 'a distant heron');
});
