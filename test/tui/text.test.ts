import fc from 'fast-check';
import t from 'tap';
import { loadCodeColors } from '../../lib/tui/markdown/code.js';
import { GrowingMarkdown, renderMarkdown } from '../../lib/tui/markdown/markdown.js';
import { Scrollback } from '../../lib/tui/scrollback.js';
import { clip, lineWidth, plainText, span, type Line } from '../../lib/tui/text/line.js';
import { graphemes, textWidth } from '../../lib/tui/text/width.js';
import { wrapText } from '../../lib/tui/text/wrap.js';
import { CODE_THEME } from '../../lib/tui/theme.js';

const WIDTHS = {
  a: 1,
  é: 1,
  'e\u0301': 1,
  漢: 2,
  ｱ: 1,
  '\u1112\u1161\u11ab': 2,
  '😀': 2,
  '👍🏽': 2,
  '👨‍👩‍👧': 2,
  '🇯🇵': 2,
  '❤️': 2,
  '✓': 1,
  '1️⃣': 2,
  กิ: 1,
};
const rows = (lines: Line[]) => lines.map((line) => plainText(line).trimEnd());
const mixed = fc.string({ unit: fc.constantFrom(...Object.keys(WIDTHS), ' ', ' ', 'word'), maxLength: 60 });

t.test('widths go by grapheme', async (t) => {
  for (const [grapheme, width] of Object.entries(WIDTHS)) t.equal(textWidth(grapheme), width, grapheme);
  const segmenter = new Intl.Segmenter();
  const agrees = (text: string) =>
    graphemes(text).join('|') === [...segmenter.segment(text)].map((part) => part.segment).join('|');
  t.doesNotThrow(() => fc.assert(fc.property(mixed, agrees), { seed: 6 }), 'graphemes are those of Intl.Segmenter');
});

t.test('wrapping and clipping', async (t) => {
  t.same(rows(wrapText('one two three\n\n  indented_long_word', 9)), [
    'one two',
    'three',
    '',
    '  indente',
    'd_long_wo',
    'rd',
  ]);
  t.same(rows(wrapText('日本語です。はい', 10)), ['日本語で', 'す。はい']);
  const property = fc.property(mixed, fc.integer({ min: 2, max: 30 }), (text, width) => {
    const lines = wrapText(text, width);
    const fits = [...lines, clip([span(text)], width)].every((line) => lineWidth(line) <= width);
    return fits && rows(lines).join('').replaceAll(' ', '') === text.replaceAll(' ', '');
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 6, numRuns: 500 }), 'lines fit and lose nothing');
});

const DOCUMENT = `## Cause

The **pool** is \`closed\`, see [the docs](https://example.com/a) &amp; <b>more</b>.

9. first
10. second, which is long enough to wrap round
    - inner

> quoted

| Test | ms |
|---|--:|
| 漢字 | 5 |
| a name far too long for its column to hold | 1200 |

\`\`\`ts
const a = "b";

return a;
\`\`\`

- loose

- list

---
End`;

t.test('Markdown', async (t) => {
  t.same(rows(renderMarkdown(DOCUMENT, 36)), [
    'Cause',
    '',
    'The pool is closed, see the docs',
    '(https://example.com/a) &',
    '<b>more</b>.',
    '',
    ' 9. first',
    '10. second, which is long enough to',
    '    wrap round',
    '    • inner',
    '',
    '▎ quoted',
    '',
    'Test                              ms',
    '──────────────────────────────  ────',
    '漢字                               5',
    'a name far too long for its     1200',
    'column to hold',
    '',
    '  const a = "b";',
    '',
    '  return a;',
    '',
    '• loose',
    '',
    '• list',
    '',
    '─'.repeat(36),
    '',
    'End',
  ]);
  t.same(rows(renderMarkdown('| Name | Kind |\n|-|-|\n| elephants | mammals |', 15)), [
    'Name: elephants',
    'Kind: mammals',
  ]);
  await loadCodeColors();
  t.same(renderMarkdown('```ts\nconst a\n```', 20)[0]?.[1], span('const', CODE_THEME.keyword));
});

t.test('a streamed reply reads, at each character, as it would whole', async (t) => {
  const growing = new GrowingMarkdown();
  const text = `${DOCUMENT}\n\n\`\`\`py\n${'x = 1\n'.repeat(25)}\`\`\`\nDone`;
  const differs = (end: number) =>
    rows(growing.render(text.slice(0, end), 36)).join('\n') !== rows(renderMarkdown(text.slice(0, end), 36)).join('\n');
  t.same([...Array(text.length + 1).keys()].filter(differs), []);
  t.same(rows(growing.render('Another', 36)), ['Another']);
});

t.test('the scroll-back lays out what shows, and keeps its place', async (t) => {
  let laidOut = 0;
  const blocks = (first: number, last: number) => ({
    count: last - first + 1,
    keyAt: (index: number) => first + index,
    linesAt: (index: number) => (laidOut++, [[span(`${first + index}a`)], [span(`${first + index}b`)]]),
  });
  const scrollback = new Scrollback();
  const view = (first: number, last: number) => rows(scrollback.view(blocks(first, last), 3).lines);
  t.same(view(500, 100_000), ['99999b', '100000a', '100000b']);
  scrollback.scroll(-4);
  t.same(view(500, 100_000), ['99997b', '99998a', '99998b']);
  t.same(view(1, 100_050), ['99997b', '99998a', '99998b'], 'blocks that come at either end do not move it');
  t.ok(laidOut < 40);
  scrollback.scroll(1000);
  t.same(view(1, 100_050), ['100049b', '100050a', '100050b']);
  t.ok(scrollback.following);
});
