import t from 'tap';
import { claude, Desk, lines } from './desk.js';

const filler = (count: number) => Array.from({ length: count }, (_, at) => `line ${at} is common\n`).join('');

function deskWith(t: { teardown(cleanup: () => unknown): void }, output: string, failed = false) {
  const desk = new Desk(t);
  desk.claude(lines(claude.call('a', { command: 'make' }), claude.output('a', output, { failed })));
  return desk;
}

t.test('where the terms lie far apart, a hit shows the rarest, and says where that is', async (t) => {
  const whole = `${filler(500)}${'padding\n'.repeat(500)}a quokka\n${'padding\n'.repeat(500)}`;
  const [{ text, cut }] = deskWith(t, whole).hits('common quokka') as any;
  t.match(text, 'a quokka');
  t.equal(cut.length, whole.length);
  t.equal(text, `…[cut]${whole.slice(cut.shown[0].start, cut.shown[0].end)}…[cut]`);
});

t.test('a failed run shows the match, its first and last errors and its end', async (t) => {
  const parts = ['a quokka', 'error: first cause', 'ValueError: last cause', '2 of 9 did not pass'];
  const desk = deskWith(t, parts.map((part) => `${filler(300)}${part}\n`).join(''), true);
  const [text] = desk.texts('quokka');
  t.same(
    parts.filter((part) => text!.includes(part)),
    parts,
  );
  t.ok(text!.length <= 2000);
});

t.test('show opens at the part that answers, and not at the first of any word', async (t) => {
  const desk = deskWith(t, `the cache is cold\n${filler(5000)}cache eviction took 9 s\n${filler(5000)}`);
  const { id } = desk.hits('eviction')[0]!;
  for (const query of ['cache eviction', 'How long did evicting the cache take?', 'took [0-9]+']) {
    t.match(desk.show({ id, query }).hit.text.slice(0, 500), 'cache eviction took 9 s', query);
  }
});

t.test('a line of megabytes in which the terms never meet is cut like any other', async (t) => {
  const desk = deskWith(t, `${'aa '.repeat(700_000)}${'bb '.repeat(700_000)}${'-'.repeat(5000)} quokka`);
  for (const request of [{ q: 'aa bb quokka' }, { ask: 'aa bb quokka' }]) {
    const { text, id } = desk.search(request).results[0]!;
    t.ok(text.length <= 2000);
    if (request.q) t.match(text, /quokka$/);
    t.match(desk.show({ id, query: 'quokka' }).hit.text, /quokka$/);
  }
});
