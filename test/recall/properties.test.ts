import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import t from 'tap';
import type { Hit, SearchRequest } from '../../lib/protocol/recall.js';
import { CUT, fold, REDACTED } from '../../lib/protocol/terms.js';
import { Scrubber } from '../../lib/secrets/scrubber.js';
import { claude, codex, Desk, lines } from './desk.js';

const seed = Number(process.env.SEED ?? 1);
const SECRET = 'hunter2-Zq9/x';
const WORDS = [
  'error',
  'Err',
  'go',
  'test',
  'FAIL',
  'ÉCOLE',
  'école',
  'ΟΔΟΣ',
  'οδοσ',
  'İz',
  'ſK',
  '𐐀𐐨x',
  '连接错误',
  '🎉',
  '<a href>',
  'C:\\dir',
  '(*)',
  '-x/y',
  SECRET,
  'hunter2',
  'redacted',
];
const GAPS = ['', ' ', ' ', '\n', '\t  ', '\u00a0', '\u2028', '\x1b[31m'];
const text = fc
  .array(fc.tuple(fc.constantFrom(...WORDS), fc.constantFrom(...GAPS)), { minLength: 1, maxLength: 6 })
  .map((pairs) => pairs.flat().join(''));
const padded = fc.tuple(text, fc.constantFrom(0, 0, 0, 1500)).map(([some, length]) => some + '.'.repeat(length));
const piece = fc
  .tuple(fc.constantFrom(...WORDS), fc.nat(2), fc.integer({ min: 1, max: 9 }), fc.boolean())
  .map(([word, start, length, upper]) => {
    const part =
      Array.from(word.replace(' ', ''))
        .slice(start, start + length)
        .join('') || word;
    return upper ? part.toUpperCase() : part;
  });
const terms = fc.array(fc.array(piece, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 2 });

const escaped = (literal: string) => literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
/** RE2 and JavaScript agree on these. Neither takes İ for an i, as a search for words does. */
const atom = fc.oneof(
  { weight: 4, arbitrary: piece.map(escaped) },
  { weight: 1, arbitrary: fc.constantFrom('[^\\n]*', '[a-e]+', ' ?', '[0-9]', '(?:go|Err)', '(?:test)?', 'r{2}') },
);
const branch = fc
  .tuple(
    fc.constantFrom('', '', '', '^'),
    fc.array(atom, { maxLength: 2 }),
    piece.map(escaped),
    fc.constantFrom('', '', '', '$'),
  )
  .map((parts) => parts.flat().join(''));
const regex = fc.array(branch, { minLength: 1, maxLength: 3 }).map((branches) => branches.join('|'));
const paging = { limit: fc.constantFrom(1, 3, 50), oldest: fc.boolean() };

const step = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      is: fc.constant('say'),
      kind: fc.constantFrom('typed', 'reply', 'tool_call', 'tool_output'),
      text: padded,
      escaped: fc.boolean(),
      cut: fc.option(fc.nat(), { freq: 2 }),
    }),
  },
  { weight: 3, arbitrary: fc.record({ is: fc.constant('search'), terms, ...paging }) },
  { weight: 2, arbitrary: fc.record({ is: fc.constant('grep'), regex, ...paging }) },
  { weight: 1, arbitrary: fc.record({ is: fc.constantFrom('rewrite', 'restart', 'secret', 'wipe'), at: fc.nat() }) },
);

interface Said {
  kind: string;
  text: string;
  call?: string;
  id?: string;
  line: string;
}

/** Reads nothing but what the test itself wrote, and matches by a regular expression of its own. */
function naiveScan(all: Said[], wanted: string[][], scrubber: Scrubber) {
  const shown = (raw: string) => scrubber.scrub(raw.replaceAll('\x1b[31m', ''));
  const dotless = (some: string) => some.replaceAll('İ', 'i');
  const patterns = wanted.map(
    (words) =>
      new RegExp(words.map((word) => dotless(word).replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('\\s+'), 'iu'),
  );
  const holds = (some: string, pattern: RegExp) => some.split(REDACTED).some((part) => pattern.test(dotless(part)));
  return all
    .filter((said) => {
      const call = all.find(({ id }) => id !== undefined && id === said.call);
      const missing = patterns.filter((pattern) => !holds(shown(said.text), pattern));
      return missing.length < patterns.length && missing.every((pattern) => call && holds(shown(call.text), pattern));
    })
    .map((said) => `${said.kind} ${shown(said.text)}`)
    .reverse();
}

function naiveGrep(all: Said[], source: string, scrubber: Scrubber) {
  const pattern = new RegExp(source, 'iu');
  return all
    .map(({ kind, text }) => ({ kind, shown: scrubber.scrub(text.replaceAll('\x1b[31m', '')) }))
    .filter(({ shown }) =>
      shown
        .replaceAll(REDACTED, '\0')
        .split('\n')
        .some((line) => pattern.test(line)),
    )
    .map(({ kind, shown }) => `${kind} ${shown}`)
    .reverse();
}

for (const vendor of ['claude', 'codex'] as const) {
  t.test(`the indexed search of ${vendor} transcripts equals a naive scan`, async (t) => {
    const write = vendor === 'claude' ? claude : codex;
    const hits = { words: 0, pattern: 0 };
    const property = fc.property(
      fc.array(step, { minLength: 30, maxLength: 70 }),
      fc.constantFrom(300, 3000, 1e6),
      (steps, segmentBytes) => {
        const desk = new Desk(undefined, { segmentBytes, cacheBytes: 6000 });
        let scrubber = new Scrubber([]);
        const head = lines(vendor === 'codex' ? codex.meta('two') : {});
        const file = desk[vendor](head);
        const all: Said[] = [];
        const compare = (request: SearchRequest, newestFirst: string[], limit: number) => {
          const expected = request.oldest ? newestFirst.toReversed() : newestFirst;
          const describe = (found: Hit[]) => found.map(({ kind, text }) => `${kind} ${text}`);
          const name = JSON.stringify(request);
          assert.deepEqual(describe(desk.search({ ...request, limit }).results), expected.slice(0, limit), name);
          if (limit > 1) assert.deepEqual(describe(desk.hits('', { ...request, limit })), expected, name);
          hits[request.regex ? 'pattern' : 'words'] += expected.length;
        };
        const check = (wanted: string[][], limit: number, oldest = false) => {
          const q = wanted.map((words) => `"${words.join(' ')}"`).join(' ');
          compare({ q, oldest }, naiveScan(all, wanted, scrubber), limit);
        };
        try {
          steps.forEach((next: any, number) => {
            if (next.is === 'search') check(next.terms, next.limit, next.oldest);
            if (next.is === 'grep')
              compare({ regex: next.regex, oldest: next.oldest }, naiveGrep(all, next.regex, scrubber), next.limit);
            if (next.is === 'restart') desk.restart();
            if (next.is === 'wipe') fs.rmSync(desk.cache, { recursive: true, force: true });
            if (next.is === 'secret') {
              desk.storeSecrets([SECRET]);
              scrubber = new Scrubber([SECRET]);
            }
            if (next.is === 'rewrite') {
              all.splice(next.at % (all.length + 1), 1 + (next.at % 3));
              fs.writeFileSync(file, head + all.map(({ line }) => line).join(''));
            }
            if (next.is !== 'say') return;
            const said: Said = { kind: next.kind, text: next.text, line: '' };
            let record: object = next.kind === 'typed' ? write.typed(next.text) : write.reply(next.text);
            if (next.kind === 'tool_call') {
              Object.assign(said, { id: `call${number}`, text: `Run ${next.text}` });
              record = write.call(said.id!, { what: next.text }, 'Run');
            } else if (next.kind === 'tool_output') {
              said.call = all.filter(({ id }) => id).at(-1 - (number % 3))?.id;
              record = write.output(said.call ?? 'lost', next.text);
            }
            const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
            said.line = next.escaped ? lines(record).replace(/[<E\u0080-\uffff]/g, escape) : lines(record);
            // Some records are searched for while only a part of them is written.
            const bytes = Buffer.from(said.line);
            const cut = next.cut === null ? 0 : next.cut % (bytes.length - 1);
            fs.appendFileSync(file, bytes.subarray(0, cut));
            if (cut > 0 && cut % 3 === 0) check([['e']], 50);
            fs.appendFileSync(file, bytes.subarray(cut));
            all.push(said);
          });
        } finally {
          desk.close();
        }
      },
    );
    fc.assert(property, { seed, numRuns: 40, endOnFailure: true });
    t.ok(hits.words > 500 && hits.pattern > 300, `${JSON.stringify(hits)} hits were compared`);
  });
}

t.test('no piece of a secret can be found or shown, at any window size', async (t) => {
  // Nothing else in the transcript has these letters, so each of them that shows is a leak.
  const secret = fc.string({ unit: fc.constantFrom(...Array.from('QXZJ%§')), minLength: 8, maxLength: 40 });
  const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 60 }), fc.integer({ min: 1, max: 20_000 })), {
    minLength: 6,
    maxLength: 6,
  });
  const property = fc.property(secret, fc.integer({ min: 0, max: 320 }), sizes, (value, lead, windows) => {
    const desk = new Desk(undefined);
    const around = (form: string, length = lead) =>
      `${'a '.repeat(length).slice(0, length)} near ${form} after${' b'.repeat(lead)}`;
    const coloured = `${value.slice(0, 4)}\x1b[1m${value.slice(4)}`;
    try {
      desk.claude(
        lines(
          claude.typed(around(value, 50 + (lead % 30))),
          claude.call('c', { command: around(value, 260 + (lead % 35)) }),
          claude.output('c', around(coloured)),
          claude.reply(around(encodeURIComponent(value))),
        ),
      );
      assert.equal(desk.hits(value).length >= 3, true, 'it is indexed before it is stored');
      desk.storeSecrets([value]);
      for (let start = 0; start < value.length; start++) {
        for (const q of [
          value.slice(start, start + 1),
          value.slice(start, start + 4),
          value.slice(start),
          `"near ${value.slice(0, start + 1)}"`,
        ]) {
          assert.deepEqual(desk.hits(q), [], q);
        }
      }
      for (const q of ['redacted', '[', '"near after"', '"near [REDACTED] after"'])
        assert.deepEqual(desk.hits(q), [], q);
      for (const maxChars of windows) {
        const hits = [...desk.hits('near after', { maxChars }), ...desk.hits('after', { maxChars, brief: true })];
        assert.equal(hits.length, 8);
        const pages = hits.map(({ id }) => desk.show({ id, maxChars, offset: Math.min(lead, 50), context: 1 }));
        assert.doesNotMatch(
          JSON.stringify([hits, pages], (name, field) => (name === 'time' ? undefined : field)),
          /[QXZJ%§]/,
        );
      }
    } finally {
      desk.close();
    }
  });
  t.doesNotThrow(() => fc.assert(property, { seed, numRuns: 25, endOnFailure: true }));
});

t.test('a window is a piece of its passage, within its size, and holds all terms that fit', async (t) => {
  const desk = new Desk(t);
  const filler = fc.string({ unit: fc.constantFrom('.', ' ', '\n', '🎉', 'alpha'), maxLength: 300, size: 'max' });
  const property = fc.property(filler, filler, fc.integer({ min: 30, max: 400 }), (before, after, maxChars) => {
    const whole = `${before}omega alpha${after}`;
    desk.claude(lines(claude.reply(whole)));
    const [shown] = desk.texts('alpha omega', { maxChars }) as [string];
    const inner = shown.replaceAll(CUT, '');
    assert.ok(shown.length <= maxChars && whole.includes(inner) && /alpha/.test(inner) && /omega/.test(inner), shown);
    assert.equal(shown.startsWith(CUT) || whole.startsWith(inner), true);
    assert.equal(shown.endsWith(CUT) || whole.endsWith(inner), true);
  });
  t.doesNotThrow(() => fc.assert(property, { seed, numRuns: 150 }));
});

t.test('folding keeps every character in its place, and is the same in any company', async (t) => {
  const all = Array.from({ length: 0x1f000 }, (_, code) => (code >> 11 === 0x1b ? '' : String.fromCodePoint(code)));
  t.same(
    all.filter((character) => fold(character).length !== character.length),
    [],
  );
  t.ok(fold(all.join('')) === all.map(fold).join(''));
});
