import fs from 'node:fs';
import t from 'tap';
import { TerminalHistory } from '../../lib/conversation/terminal/history.js';
import { readAbandoned, readMessages } from '../../lib/transcripts/read-messages.js';
import { claude, codex, Desk, lines } from '../recall/desk.js';

const link = (uuid: string, parentUuid: string | null) => ({ uuid, parentUuid });
/** A record's id is its text. */
const asked = (text: string, parent: string | null) => claude.typed(text, link(text, parent));
const said = (text: string, parent: string) => claude.reply(text, link(text, parent));
const exchange = (name: string, parent: string | null) => [asked(`${name}?`, parent), said(`${name}.`, `${name}?`)];
const textsOf = (entries: any[]) => entries.map((entry) => entry.text ?? entry.type).join(' ');
const find = async (desk: Desk, id: string) => (await desk.catalog.findConversations(desk.homes, id))[0]!;

async function chatOf(vendor: 'claude' | 'codex', ...records: (object | object[])[]) {
  const desk = new Desk(t);
  desk[vendor](lines(...records.flat()), 'talk');
  const entries = [];
  for await (const { entry } of readMessages(desk.catalog, await find(desk, 'talk'))) entries.push(entry);
  return textsOf(entries);
}

t.test("a chat has only the live branch of Claude's conversation", async (t) => {
  const start = [...exchange('A', null), ...exchange('B', 'A.')];
  const boundary = { ...claude.boundary(), ...link('boundary', null) };
  const summary = claude.typed('So far', { ...link('summary', 'boundary'), isCompactSummary: true });
  const aside = (text: string, id: string, parent: string | null, isMeta = false) =>
    claude.typed(text, { ...link(id, parent), isMeta });
  const cases: [string, (object | object[])[], string][] = [
    ['a rewind', [start, exchange('C', 'B.'), exchange('D', 'A.')], 'A? A. D? D.'],
    [
      'a rewind past a notice',
      [exchange('A', null), claude.entry('system', link('n', 'A.')), exchange('B', 'n'), exchange('C', 'A.')],
      'A? A. C? C.',
    ],
    ['a resend', [exchange('A', null), asked('B?', 'A.'), exchange('C', 'A.')], 'A? A. C? C.'],
    ['a rewind to the start', [start, exchange('C', null)], 'C? C.'],
    ['a return to the first branch', [start, exchange('C', 'A.'), exchange('D', 'B.')], 'A? A. B? B. D? D.'],
    ['a rewind past a compaction', [start, boundary, summary, exchange('C', 'A.')], 'A? A. C? C.'],
    ['a compaction', [start, boundary, summary, exchange('C', 'summary')], 'A? A. B? B. compaction C? C.'],
    [
      'a compaction that keeps the last reply',
      [start, aside('<command-name>/compact</command-name>', 'k', 'B.'), boundary, summary, exchange('C', 'B.')],
      'A? A. B? B. compaction C? C.',
    ],
    [
      'records that are written again',
      [start, exchange('C', 'B.'), start, exchange('D', 'C.')],
      'A? A. B? B. C? C. D? D.',
    ],
    [
      'parallel calls',
      [
        start,
        claude.output('x', 'one', link('x', 'B.')),
        claude.output('y', 'two', link('y', 'B.')),
        exchange('C', 'x'),
      ],
      'A? A. B? B. C? C.',
    ],
    [
      'local commands that share a notice',
      [
        aside('Caveat', 'notice', null, true),
        aside('<command-name>/clear</command-name>', 'clear', 'notice'),
        exchange('A', 'clear'),
        aside('<bash-input>ls</bash-input>', 'ls', 'notice'),
      ],
      'A? A.',
    ],
  ];
  for (const [name, records, chat] of cases) t.equal(await chatOf('claude', ...records), chat, name);
});

const turn = (name: string) => [codex.typed(`${name}?`), codex.reply(`${name}.`)];

t.test("Codex's rollback takes back the last turns", async (t) => {
  const undo = (turns: number) => codex.event({ type: 'thread_rolled_back', num_turns: turns });
  const context = codex.typed('<environment_context></environment_context>');
  const start = [codex.meta('talk'), ...turn('A'), ...turn('B')];
  t.equal(await chatOf('codex', start, context, undo(1)), 'A? A.');
  t.equal(await chatOf('codex', start, turn('C'), undo(1), turn('D'), undo(2), turn('E')), 'A? A. E? E.');
  t.equal(await chatOf('codex', start, undo(9), turn('C')), 'C? C.');
});

t.test('whoever has read part of a conversation learns of a rewind', async (t) => {
  const desk = new Desk(t);
  const path = desk.claude(lines(...exchange('A', null), ...exchange('B', 'A.')));
  const conversation = await find(desk, 'one');
  const history = new TerminalHistory(desk.catalog);
  const page = async (request = {}) => (await history.page(conversation, { limit: 3, ...request }, 'chat')).events;
  const after = (await page()).at(-1)!.seq;
  const since = { path, offset: fs.statSync(path).size };
  fs.appendFileSync(path, lines(...exchange('C', 'A.')));
  t.equal(textsOf(await page({ after })), 'C? C.');
  t.equal(textsOf(await page()), 'A. C? C.');
  t.equal(textsOf(await readAbandoned(desk.catalog, conversation, since)), 'B? B.');
  const later = { path, offset: fs.statSync(path).size };
  fs.appendFileSync(path, lines(...exchange('D', 'C.')));
  t.same(await readAbandoned(desk.catalog, conversation, later), []);
});

t.test("Codex's revert takes back the end of the old file", async (t) => {
  const desk = new Desk(t);
  const kept = lines(codex.meta('two'), ...turn('A'));
  const path = desk.codex(kept + lines(...turn('B')));
  const base = { history_base: { thread_id: 'two', end_byte_offset: kept.length } };
  desk.codex(lines(codex.meta('two', base), ...turn('C')), 'two_next');
  t.equal(textsOf(await readAbandoned(desk.catalog, await find(desk, 'two'), { path, offset: 0 })), 'B? B.');
});
