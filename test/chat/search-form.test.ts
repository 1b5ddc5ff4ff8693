import t from 'tap';
import { isBlank, modeOf, requestOf } from '../../lib/chat/search-form.js';
import { bestLine, describeResults } from '../../lib/chat/search-results.js';
import { matchFinder } from '../../lib/protocol/highlight.js';

const sent = (request: object) => JSON.parse(JSON.stringify(request));

t.test('the box ranks a question or a long text, unless a mode was chosen', async (t) => {
  const ranked = [
    'why did it fail',
    'did the tests pass?',
    'one two three four five six seven eight nine',
    'x'.repeat(201),
  ];
  for (const text of ranked) t.equal(modeOf({ text }), 'ask', text);
  for (const text of ['ECONNRESET', 'which node', 'user?', '"why did it fail"']) t.equal(modeOf({ text }), 'q', text);
  t.equal(modeOf({ text: 'why did it fail', mode: 'q' }), 'q');
});

t.test('a request has one kind of query, and only the filters that are on', async (t) => {
  const filters = { kind: [], failed: false, path: ' a.ts ', tool: '' };
  t.same(sent(requestOf({ text: ' a ', mode: 'regex', ...filters }, 's')), {
    session: 's',
    regex: ' a ',
    path: 'a.ts',
  });
  t.same(sent(requestOf({ text: 'a', all: true, oldest: true }, 's')), { all: true, q: 'a', oldest: true });
  t.same(sent(requestOf({ text: 'a', all: true, digest: true }, 's')), { session: 's', digest: true });
  t.equal(isBlank({ text: ' "' }), true, 'an opening quote is not searched for');
});

t.test('an empty result names the filters that are on', async (t) => {
  const description = describeResults({ text: 'a', failed: true, since: '2h' }, { results: [], transcriptFound: true });
  t.equal(description, 'Nothing matches. Filters are on: failed, since 2h.');
});

t.test('a hit opens at the line with the most of the words', async (t) => {
  const find = await matchFinder({ q: 'pool closed' });
  t.equal(bestLine(['pool pool pool', 'other', 'the Pool is closed'], find), 2);
  t.equal(bestLine(['other'], find), -1);
});
