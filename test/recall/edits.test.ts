import t from 'tap';
import { renderPage } from '../../lib/agent/recall-text.js';
import { claude, Desk, lines } from './desk.js';

t.test("in the agent's list of hits, a long edit reads as a diff, without the report that it was made", async (t) => {
  const desk = new Desk(t);
  const edit = { file_path: '/srv/shop/plan.go', old_string: 'wait()', new_string: 'retry()\n'.repeat(60) };
  desk.claude(lines(claude.call('a', edit, 'Edit'), claude.output('a', 'The file has been updated.')));
  const { text } = renderPage(desk.search({ path: 'plan.go' }), { characters: 8000 });
  t.match(text, /^ -wait\(\)\n \+retry\(\)$/m);
  t.notMatch(text, /has been updated/);
});
