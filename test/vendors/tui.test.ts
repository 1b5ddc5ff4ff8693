import { needs } from '../support/needs.js';
import { Pane } from '../tui/tmux.js';
import { ask, change, say, write } from './model/script.js';
import { forEachVendor } from './rig.js';

await forEachVendor('a turn in oct-tui, with approvals and a question', async (t, rig) => {
  const { skip } = needs('tmux');
  if (skip) return void t.pass('oct-tui', { skip });
  await rig.create();
  rig.model.script(
    [say('Making the file first.'), change('touch made')],
    [write(rig.file('notes.txt'), 'first line\n')],
    [ask({ question: 'Which database?', options: ['Postgres', 'SQLite'] })],
    [say('All **done**.')],
  );
  const pane = await Pane.open(rig.box);
  await pane.enter('oct-tui');
  await pane.shows('● connected');
  await pane.enter('Go.');
  await pane.shows('○ Making the file first.', 'Approval needed', '$ touch made');
  await pane.enter('y');
  await pane.shows('Approval needed', '+first line');
  await pane.enter('n');
  await pane.shows('Which database?', '2  SQLite');
  await pane.enter('2');
  await pane.shows('→ SQLite', '● All done.', '% context');
  t.same([rig.has('made'), rig.has('notes.txt')], [true, false]);
});
