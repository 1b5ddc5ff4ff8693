import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { TerminalConversation } from '../support/transcript.js';
import { until } from '../support/wait.js';

function indexFiles(box: Sandbox) {
  const cache = path.join(box.octHome, 'cache/recall');
  if (!fs.existsSync(cache)) return [];
  return fs.readdirSync(cache, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
}

await t.test("the note for a terminal's agent has the index built before anyone searches", async (t) => {
  const box = new Sandbox(t);
  const { id } = new TerminalConversation(box).exchange('Count.', 'one two three\n'.repeat(400_000));
  await (await box.connect()).request('agent.note', { session: id });
  await t.resolves(until(() => indexFiles(box).length > 0, 'the index', 20_000));
});

await t.test('a compaction has the index built before anyone searches', async (t) => {
  const box = new Sandbox(t);
  new StandIn(box).onTurn = (turn) => turn.compact('Summary.').finish();
  const conversation = new TerminalConversation(box).exchange('Count.', 'one two three\n'.repeat(400_000));
  await box.output('oct-session', ['adopt', conversation.id, '--name', 'long']);
  t.same(indexFiles(box), []);
  await box.output('oct-compact', ['-s', 'long']);
  await t.resolves(until(() => indexFiles(box).length > 0, 'the index', 20_000));
});
