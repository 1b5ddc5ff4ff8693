import fc from 'fast-check';
import t from 'tap';
import { InputDecoder } from '../../lib/tui/input/decoder.js';
import type { Input } from '../../lib/tui/input/keys.js';
import { capThisProcess } from '../support/cap.cjs';
import { DEEP_JSON, longRuns } from './oversized.js';

capThisProcess(300, 30);
const SEEDED = { seed: 6, numRuns: 2000 };
const key = (name: string): Input => ({ type: 'key', key: name });
const text = (typed: string): Input => ({ type: 'text', text: typed });
const paste = (pasted: string): Input => ({ type: 'paste', text: pasted });
const marked = (pasted: string) => `\x1b[200~${pasted}\x1b[201~`;

function decode(...reads: string[]): Input[] {
  const decoder = new InputDecoder();
  const inputs = [...reads.flatMap((read) => decoder.write(read)), ...decoder.flush()];
  if (decoder.flushDelayMs !== undefined) throw new Error('Something is still held after a flush.');
  return inputs;
}

const KEYS: [bytes: string, name: string][] = [
  ['\x01', 'ctrl+a'],
  ['\x16', 'ctrl+v'],
  ['\x1f', 'ctrl+_'],
  ['\x7f', 'backspace'],
  ['\x1bv', 'alt+v'],
  ['\x1b\x7f', 'alt+backspace'],
  ['\x1b\r', 'alt+enter'],
  ['\x1b[A', 'up'],
  ['\x1bOA', 'up'],
  ['\x1b\x1b[D', 'alt+left'],
  ['\x1b[1;5C', 'ctrl+right'],
  ['\x1b[20~', 'f9'],
  ['\x1b[5~', 'pageup'],
  ['\x1b[13;2u', 'shift+enter'],
  ['\x1b[27;2;13~', 'shift+enter'],
  ['\x1b[27u', 'escape'],
  ['\x1b[27;5;91~', 'escape'],
  ['\x1b[27;3;118~', 'alt+v'],
  ['\x1b[118;133u', 'ctrl+v'], // with Num Lock on
  ['\x1b[1084::118;5u', 'ctrl+v'], // on a Cyrillic layout
  ['\x1b[<64;10;5M', 'wheelup'],
  ['\x1b[O', 'blur'],
];

t.test('keys', async (t) => {
  for (const [bytes, name] of KEYS) t.same(decode(bytes), [key(name)], name);
  t.same(decode('hello\r'), [text('hello'), key('enter')], 'Enter comes once');
  t.same(decode('\x1b'), [key('escape')]);
  t.same(decode('\x1b[<0;3;4M\x1b[?62;4c\x1b[99;9u'), [], 'clicks, reports and Super keys type nothing');
});

t.test('a paste is one input', async (t) => {
  t.same(decode(marked('\ufeffone\r\n\r\ntwo\r\x03\x1b[31mthree\t3')), [paste('one\n\ntwo\nthree\t3')]);
  t.same(decode(marked('a\x1b[106;5ub\x1b[27;5;106~c\x1b[13ud')), [paste('a\nb\nc\nd')], 'with extended keys');
  t.same(decode('one\r\rtwo', '\r', 'three\r'), [paste('one\n\ntwo\nthree\n')], 'without markers');
  t.same(decode('\x1b[200~cut\roff'), [paste('cut\noff')], 'without its end');
});

t.test('keys and marked pastes are the same however the reads cut them', async (t) => {
  const prose = fc.string({ unit: fc.constantFrom('a', ' ', '漢', '😀', '[', '~', '2', 'O'), minLength: 1 });
  const piece = fc.oneof(
    fc.constantFrom(...KEYS).map(([bytes, name]): [string, Input[]] => [bytes, [key(name)]]),
    prose.map((typed): [string, Input[]] => [typed, Array.from(typed, text)]),
    fc.array(prose).map((lines): [string, Input[]] => [marked(lines.join('\r')), [paste(lines.join('\n'))]]),
  );
  const property = fc.property(fc.array(piece), fc.infiniteStream(fc.integer({ min: 1, max: 9 })), (pieces, sizes) => {
    const characters = Array.from(pieces.map(([bytes]) => bytes).join(''));
    const reads = [];
    while (characters.length > 0) reads.push(characters.splice(0, sizes.next().value).join(''));
    const inputs = decode(...reads).flatMap((input) => (input.type === 'text' ? Array.from(input.text, text) : input));
    return JSON.stringify(inputs) === JSON.stringify(pieces.flatMap(([, expected]) => expected));
  });
  t.doesNotThrow(() => fc.assert(property, SEEDED));
});

t.test('no noise throws, or puts a control character in the text', async (t) => {
  const fragments = ['\x1b', '\x1b[', '\x1bO', '[200~', '[201~', '27;', '99999999999', ';5', ':', '<', 'u', '~', '\r'];
  const noise = fc.string({
    unit: fc.oneof(
      fc.constantFrom(...fragments),
      fc.string({ unit: 'binary-ascii', maxLength: 1 }),
      fc.string({ unit: 'binary', maxLength: 1 }),
    ),
    maxLength: 30,
  });
  const property = fc.property(fc.array(noise), (reads) =>
    decode(...reads).every((input) => input.type === 'key' || !/[^\P{Cc}\t\n]/u.test(input.text)),
  );
  t.doesNotThrow(() => fc.assert(property, SEEDED));
});

t.test('an endless paste is held only up to a bound', async (t) => {
  const [input] = decode('\x1b[200~', ...Array<string>(6000).fill('x'.repeat(65_536)), '\x1b[201~');
  t.ok(input?.type === 'paste' && input.text.length > 2 ** 21 && input.text.length < 2 ** 23);
});

t.test('a long run, typed or pasted, in one read or many, leaves the next key whole', async (t) => {
  for (const run of [...longRuns(100_000), ...DEEP_JSON]) {
    const forms = [run, `\x1b[${run}`, marked(run)].flatMap((bytes) => [[bytes], bytes.match(/[^]{1,4096}/g)!]);
    const lastKeys = forms.map((reads) => decode(...reads, 'z', '\x01').at(-1));
    t.same(lastKeys, Array(6).fill(key('ctrl+a')), JSON.stringify(run.slice(0, 20)));
  }
});
