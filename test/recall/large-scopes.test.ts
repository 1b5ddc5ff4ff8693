// Above a few megabytes of text, a search ranks only some of the blocks.
import t from 'tap';
import { claude, Desk, lines } from './desk.js';

const padding = 'a plain filler line\n'.repeat(50);
/** It holds every word of the question, but far apart. */
const distraction = (at: number) => claude.reply(['ledger', 'rounding', 'currency', `note ${at}`].join(`\n${padding}`));
const distractions = (length: number) => Array.from({ length }, (_, at) => distraction(at));
const transcript = lines(
  claude.reply('The quokka flag turns it off.'),
  ...distractions(1000),
  claude.reply(`${padding}${padding}The ledger does its rounding once for each currency.\n${padding}`),
  ...distractions(500),
);

t.test('an old answer is found among many newer passages that hold its words', async (t) => {
  const desk = new Desk(t, { cacheBytes: 16e6 });
  desk.claude(transcript);
  t.equal(desk.search({ query: 'ledger|quokka' }).results[0]!.text, 'The quokka flag turns it off.');

  const question = { ask: 'How is currency rounding done in the ledger?', limit: 3 };
  const withCachedText = desk.search(question);
  t.match(withCachedText.results[0]!.text, /once for each currency/);
  desk.restart();
  t.same(desk.search(question), withCachedText, 'the answer does not depend on what is cached');

  t.same(desk.search({ q: 'quokka note "note 14" unheard' }).termCounts, [
    { term: 'quokka', passages: 1 },
    { term: 'note', passages: 1000, more: true },
    { term: 'note 14', passages: 22 },
    { term: 'unheard', passages: 0 },
  ]);
  t.equal(desk.search({ q: 'note unheard', countTerms: false }).termCounts, undefined);
});
