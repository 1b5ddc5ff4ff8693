import path from 'node:path';
import t from 'tap';
import { Sandbox } from '../support/sandbox.js';
import { TerminalConversation } from '../support/transcript.js';
import { codex, lines } from '../recall/desk.js';

const sandbox = new Sandbox(t);
const said = (cwd: string, text: string) => new TerminalConversation(sandbox, { cwd }).exchange(text, 'ok');
const terminal = said(sandbox.workspace, 'osprey in Claude');
said(sandbox.mkdir('work/api'), 'osprey in a subfolder');
said(sandbox.mkdir('work-other'), 'osprey in another project');
said(sandbox.mkdir('home/private'), 'osprey under home');
const atHome = said(sandbox.home, 'osprey at home');
sandbox.write(
  path.join(sandbox.home, '.codex/sessions/rollout-2026-05-01T00-00-00-two.jsonl'),
  lines(codex.meta('two', { cwd: sandbox.workspace }), codex.typed('osprey in Codex')),
);
const IN_PROJECT = ['osprey in Claude', 'osprey in Codex', 'osprey in a subfolder'];
const project = { q: 'osprey', scope: 'project' } as const;
const texts = ({ results }: any) => results.map(({ text }: any) => text).sort();
const refusal = (request: Promise<unknown>) =>
  request.then(
    () => 'allowed',
    ({ code, message }) => `${code}: ${message}`,
  );

t.test("a session's agent searches its project only once the owner allows it, and is audited", async (t) => {
  const owner = await sandbox.connect();
  const [session, other] = [await sandbox.newSession(), await sandbox.newSession({ recall: 'project' })];
  const { key } = await owner.request('session.key', { session });
  const agent = await sandbox.connect({ key });
  const { results } = await owner.request('recall.search', { all: true, q: 'osprey' });
  const idOf = (words: string) => results.find(({ text }) => text.includes(words))!.id;

  t.match(await refusal(agent.request('recall.search', project)), `"oct-session set ${session} --recall project"`);
  t.match(await refusal(agent.request('recall.show', { id: idOf('Codex') })), /^failed/);
  await owner.request('session.set', { session, recall: 'project' });
  t.same(texts(await agent.request('recall.search', { q: 'osprey' })), [], 'the default is still the session');
  t.same(texts(await agent.request('recall.search', project)), IN_PROJECT);
  t.same(
    (await owner.request('audit.list', { session })).records.map(({ actor, target, query, allowed }) => [
      actor,
      target,
      query,
      allowed,
    ]),
    [
      [`session:${session}`, session, 'osprey', false],
      [`session:${session}`, `project:${sandbox.workspace}`, 'osprey', true],
    ],
  );

  const overHttp = await sandbox.fetch(`/session/${session}/search?q=osprey&scope=project`, { key });
  t.same(texts(await overHttp.json()), IN_PROJECT);
  t.same(
    texts({ results: await sandbox.records('oct-recall', ['--project', 'osprey'], { env: { OCT_KEY: key } }) }),
    IN_PROJECT,
  );
  t.equal((await agent.request('recall.show', { id: idOf('Codex') })).hit.text, 'osprey in Codex');
  t.match(await refusal(agent.request('recall.show', { id: idOf('another'), scope: 'project' })), /^failed/);
  t.match(await refusal(agent.request('recall.search', { ...project, session: other })), /^forbidden/);
  t.match(await refusal(agent.request('recall.search', { ...project, cwd: '/' })), /^invalid/);

  await owner.request('session.set', { session, recall: 'session' });
  t.match(await refusal(agent.request('recall.search', project)), /^forbidden/);
});

t.test("a shared session's project is not shared with it", async (t) => {
  const owner = await sandbox.connect();
  const old = await sandbox.newSession({ recall: 'project', cwd: sandbox.mkdir('work-other') });
  const { id } = await owner.request('session.handoff', {
    session: old,
    shareRecall: true,
    cwd: sandbox.workspace,
    env: sandbox.env,
  });
  await owner.request('session.set', { session: id, recall: 'project' });
  const agent = await sandbox.connect(await owner.request('session.key', { session: id }));
  t.equal(await refusal(agent.request('recall.search', { q: 'osprey', session: old })), 'allowed');
  t.match(await refusal(agent.request('recall.search', { ...project, session: old })), /^forbidden/);
});

t.test("a plain terminal's agent needs oct setup", async (t) => {
  const ask = async ({ id }: TerminalConversation) =>
    (await sandbox.connect({ only: id })).request('recall.search', { ...project, session: id });
  t.match(await refusal(ask(terminal)), '"oct setup --recall project"');
  await sandbox.output('oct', ['setup', '--yes', '--recall', 'project']);
  t.same(texts(await ask(terminal)), IN_PROJECT);
  t.same(texts(await ask(atHome)), ['osprey at home'], 'the home folder does not open every project below it');
  await sandbox.output('oct', ['setup', '--yes', '--undo']);
  t.match(await refusal(ask(terminal)), /^forbidden/);
});
