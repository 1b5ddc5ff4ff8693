import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { TerminalConversation } from '../support/transcript.js';
import { until } from '../support/wait.js';

await t.test('a compaction has the index built before anyone searches', async (t) => {
  const box = new Sandbox(t);
  new StandIn(box).onTurn = (turn) => turn.compact('Summary.').finish();
  const conversation = new TerminalConversation(box).exchange('Count.', 'one two three\n'.repeat(400_000));
  await box.output('oct-session', ['adopt', conversation.id, '--name', 'long']);
  const cache = path.join(box.octHome, 'cache/recall');
  const indexFiles = () =>
    fs.existsSync(cache)
      ? fs.readdirSync(cache, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
      : [];
  t.same(indexFiles(), []);
  await box.output('oct-compact', ['-s', 'long']);
  await t.resolves(until(() => indexFiles().length > 0, 'the index', 20_000));
});
