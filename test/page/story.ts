import type { Sandbox } from '../support/sandbox.js';
import type { StandIn } from '../support/stand-in.js';

const FAILURE = `FAIL test/refund.test.ts > refunds a split payment
AssertionError: expected 1999 to be 2000
  at allocate (src/money.ts:41:10)`;

const DIAGNOSIS = `The cent is lost in \`allocate\`. It **rounds each share down** and drops the rest:

\`\`\`ts
// 2000 split three ways gives 666 + 666 + 667
const shares = weights.map((weight) => Math.floor((total * weight) / sum));
\`\`\``;

const EDIT = {
  file_path: 'src/money.ts',
  old_string: '  return shares;',
  new_string:
    '  const rest = total - sumOf(shares);\n  return shares.map((share, i) => (i < rest ? share + 1 : share));',
};

/** An invented afternoon in three projects, with most of what the page can show. It ends on a pending approval. */
export async function stageStory(sandbox: Sandbox, agent: StandIn) {
  const channel = await sandbox.connect();
  const start = (name: string, folder: string) =>
    sandbox.newSession({ name, cwd: sandbox.mkdir(folder), engine: 'claude' });
  const ask = async (session: string, text: string) => {
    await channel.request('message.send', { session, text });
    return agent.nextTurn();
  };

  (await ask(await start('Release notes for 4.2', 'handbook'), 'Draft the release notes.')).finish('Done.');
  (await ask(await start('Slow search queries', 'catalog'), 'Why is search slow?')).startTool('npm run bench');

  const session = await start('Refunds are a cent short', 'checkout');
  let turn = await ask(session, 'Split refunds come out a cent short. Can you find out why?');
  turn.runTool('npm test -- refund', `Exit code 1\n${FAILURE}`, { failed: true });
  turn.say('I can reproduce it: a refund of 2000 cents comes back as 1999.');
  turn.runTool(
    'git log -3 --oneline src/money.ts',
    '9c1f2ab Allocate by weight, not evenly\n41d07e3 Keep amounts in cents',
  );
  turn.callTool('Read', { file_path: 'src/money.ts' }).endTool().finish(DIAGNOSIS);

  const compaction = channel.request('session.compact', { session });
  turn = await agent.nextTurn();
  turn.compact('Split refunds lose a cent because `allocate` floors each share. No fix is written yet.').finish();
  await compaction;

  turn = await ask(session, 'Fix it, and keep the total exact.');
  const todos = [
    { content: 'Hand out the leftover cents', status: 'in_progress' },
    { content: 'Run the tests', status: 'pending' },
  ];
  turn.callTool('TodoWrite', { todos }).endTool();
  turn.say('I will hand the leftover cents to the first shares.').callTool('Edit', EDIT);
  return { session, turn, verdict: turn.askPermission(EDIT, 'Edit') };
}
