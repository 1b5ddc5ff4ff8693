import { inspect } from 'node:util';
import fc from 'fast-check';
import t from 'tap';
import { REDACTED } from '../../lib/protocol/terms.js';
import { Scrubber } from '../../lib/secrets/scrubber.js';
import { ScrubStream } from '../../lib/secrets/stream.js';
import {
  ENCODERS,
  growth,
  HOSTILE,
  LABELLED,
  noise,
  ORDINARY,
  scene,
  SEEDED,
  storedValue,
  WELL_KNOWN,
} from './samples.js';

const bare = new Scrubber([]);

function streamed(scrubber: Scrubber, text: string, sizes: number[]) {
  const stream = new ScrubStream(scrubber);
  let shown = '';
  for (let at = 0, turn = 0; at < text.length; turn++) {
    shown += stream.push(text.slice(at, (at += sizes[turn % sizes.length]!)));
  }
  return shown + stream.flush();
}

void t.test('well-known secrets go, and only they', async (t) => {
  for (const [before, secret, after] of WELL_KNOWN) {
    const [text, expected] = [secret, REDACTED].map((middle) => `See ${before}${middle}${after}\nnext line`);
    t.equal(bare.scrub(text!), expected, `${before}${secret.slice(0, 16)}`);
    t.equal(streamed(bare, text!, [1]), expected, 'a character at a time');
  }
});

void t.test('a guessed mask covers the whole value and nothing after it', async (t) => {
  for (const [before, secret, after] of LABELLED) {
    const [text, expected] = [secret, REDACTED].map((middle) => `See ${before}${middle}${after}\nnext line`);
    t.equal(bare.scrub(text!), expected, `${before}${secret.slice(0, 16)}`);
    t.equal(bare.withoutGuesses().scrub(text!), text, 'it is not certain');
  }
});

void t.test('a private key hides no command', async (t) => {
  const [header, line, footer] = ['-----BEGIN PRIVATE KEY-----', noise(64), '-----END PRIVATE KEY-----'];
  for (const command of ['rm -rf data', 'shutdown', `/sbin${'/'.repeat(30)}reboot`, '"; rm -rf data; echo "']) {
    for (const lines of [[command], [line, command], [command, line], [line, command, line]]) {
      for (const end of [[], [footer]]) {
        const shown = bare.scrub(['echo', header, ...lines, ...end].join('\n'));
        t.ok(shown.split('\n').includes(command) && !shown.includes(line), shown);
      }
    }
  }
  t.equal(bare.scrub(`${header}\n${line}\n${noise(20)}…`), `${REDACTED}\n${REDACTED}\n${REDACTED}…`, 'cut short');
});

void t.test('a stored value is hidden as Python and a shell print it', async (t) => {
  const scrubber = new Scrubber([String.raw`ab\c"d'é$f`]);
  for (const printed of [String.raw`ab\\c"d\'é$f`, String.raw`ab\\c"d\'\xc3\xa9$f`, String.raw`ab\\c\"d'é\$f`]) {
    t.equal(scrubber.scrub(`(${printed})`), `(${REDACTED})`);
  }
});

void t.test('the lines of a stored value are hidden when console.log prints them apart', async (t) => {
  const value = [30, 31, 32].map((length) => `${noise(length)}\\end`).join('\n');
  t.equal(new Scrubber([value]).scrub(inspect(value)), `'${REDACTED}\\n' +\n  '${REDACTED}\\n' +\n  '${REDACTED}'`);
});

void t.test('secrets are masked in the lines of a diff', async (t) => {
  const scrubber = new Scrubber(['line one\nline two']);
  const multiline = [...WELL_KNOWN, ...LABELLED].filter((parts) => parts.join('').includes('\n'));
  const atLineStart = [
    ['', `sk-${noise(40)}`],
    ['PASSWORD=', 'swordfish'],
    ['Cookie: id=', noise(30)],
  ];
  for (const sign of '+-') {
    for (const parts of [['', 'line one\nline two'], ...multiline, ...atLineStart]) {
      const shown = scrubber.scrub(`@@\n${parts.join('')}`.replaceAll('\n', `\n${sign}`));
      t.same(
        parts[1]!.split(/\r?\n/).filter((line) => line !== '' && shown.includes(line)),
        [],
        shown,
      );
    }
  }
});

void t.test('ordinary code and logs stay', async (t) => {
  for (const text of ORDINARY) t.equal(bare.scrub(text), text);
});

void t.test('a stored value is hidden however it is printed', async (t) => {
  const property = fc.property(storedValue, fc.constantFrom(...ENCODERS), (value, print) => {
    // Whatever is left must be common to any value of that length: the wrapping, or a character shared with it.
    const [before = '', after = '', ...more] = new Scrubber([value]).scrub(print(value)).split(REDACTED);
    const lead = print(value).startsWith('eHh4') ? 70 : 3;
    return more.length === 0 && before.length <= lead && after.trim().length <= 8 && before !== print(value);
  });
  t.doesNotThrow(() => fc.assert(property, SEEDED));
});

void t.test('stored values of odd shapes', async (t) => {
  t.equal(new Scrubber(['', ' \n']).scrub('a b\n'), 'a b\n', 'blank');
  t.equal(new Scrubber(['731']).scrub('pin 731, 7310'), `pin ${REDACTED}, ${REDACTED}0`, 'short');
  t.equal(new Scrubber(['abcdef', 'defghi']).scrub('abcdefghiabcdef.'), `${REDACTED}.`, 'overlapping and touching');
  t.equal(new Scrubber(['ACT']).scrub(`ACT ${REDACTED}`), `${REDACTED} ${REDACTED}`, 'a part of the marker');
  t.equal(new Scrubber(['half\ud83dpair']).scrub('a half\ud83dpair'), `a ${REDACTED}`, 'a lone surrogate');
  t.equal(new Scrubber(['swordfish\r\n']).scrub('is swordfish.'), `is ${REDACTED}.`, 'saved with a line end');
  t.equal(new Scrubber(['swordfish1']).scrub(btoa('swordfish1')), REDACTED, 'base64 with its padding');
  const lines = [noise(30), noise(31)];
  t.equal(new Scrubber([lines.join('\n')]).scrub(`1: ${lines[0]}\n2: ${lines[1]}`), `1: ${REDACTED}\n2: ${REDACTED}`);
  const largest = noise(64 * 1024);
  t.equal(new Scrubber([largest]).scrub(`(${largest})`), `(${REDACTED})`, 'the largest');
});

void t.test('spans are sorted and apart, and a second scrub changes nothing', async (t) => {
  const property = fc.property(scene(['', '', ' ', '\n', '=']), ({ values, text }) => {
    const scrubber = new Scrubber(values);
    const edges = scrubber.find(text).flatMap(({ start, end }) => [start, end]);
    const scrubbed = scrubber.scrub(text);
    return (
      edges.every((edge, at) => at === 0 || edge > edges[at - 1]!) &&
      scrubber.find(scrubbed).length === 0 &&
      values.every((value) => !scrubbed.includes(value))
    );
  });
  t.doesNotThrow(() => fc.assert(property, SEEDED));
});

void t.test('a stream shows what scrubbing the whole text shows, wherever it is cut', async (t) => {
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  const property = fc.property(scene([' ', '\n', '\r\n']), sizes, ({ values, text }, sizes) => {
    const scrubber = new Scrubber(values).withoutGuesses();
    return streamed(scrubber, text, sizes) === scrubber.scrub(text);
  });
  t.doesNotThrow(() => fc.assert(property, SEEDED));
});

void t.test('a stream holds back only what could become a secret', async (t) => {
  const stream = new ScrubStream(new Scrubber(['swordfish']));
  t.equal(stream.push('The build'), 'The buil', 'a Docker token starts with d');
  t.equal(stream.push(' failed on line 4'), 'd failed on line 4');
  t.equal(stream.push('。日本語の文'), '。日本語の文');
  t.equal(stream.push(' A sword'), ' A ');
  t.equal(stream.push(' fell. Use sword'), 'sword fell. Use ');
  t.equal(stream.push('fish and sword'), `${REDACTED} and `);
  t.equal(stream.flush(), 'sword');
  t.equal(stream.push('fish '), 'fish ', 'a flushed stream starts afresh');
});

void t.test('cost grows in step with hostile text', async (t) => {
  const scrubber = new Scrubber(['aaaaaaaab', noise(76)]);
  for (const unit of HOSTILE) {
    t.ok(growth(unit, (text) => scrubber.find(text)) < 80, `whole: ${unit.slice(0, 30)}`);
    t.ok(growth(unit, (text) => streamed(scrubber, text, [64])) < 80, `streamed: ${unit.slice(0, 30)}`);
  }
});
