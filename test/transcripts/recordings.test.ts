// What the real CLIs wrote, against a scripted model.
import path from 'node:path';
import t, { type Test } from 'tap';
import type { Vendor } from '../../lib/protocol/sessions.js';
import { readMessages } from '../../lib/transcripts/read-messages.js';
import { readContextSize } from '../../lib/transcripts/tail.js';
import { claude, codex, Desk, lines } from '../recall/desk.js';

function recorded(t: Test, name: string) {
  const desk = new Desk(t);
  desk.homes = [
    {
      vendor: name.split('-')[0] as Vendor,
      path: path.resolve(import.meta.dirname, '../../fixtures/transcripts', name),
    },
  ];
  return desk;
}

async function chatOf({ catalog, homes }: Desk, prefix: string, offset = 0) {
  const said = [];
  const conversation = (await catalog.findConversations(homes, prefix))[0]!;
  for await (const { entry } of readMessages(
    catalog,
    conversation,
    offset ? { path: conversation.path, offset } : undefined,
  )) {
    if (entry.type === 'message') said.push(`${entry.progress ? 'progress' : entry.role}: ${entry.text}`);
    else said.push(`${entry.trigger} compaction from ${entry.tokensBefore} to ${entry.tokensAfter}: ${entry.summary}`);
  }
  return said;
}

t.test('Claude: a steer is typed once, and narration is a reply', async (t) => {
  t.same(recorded(t, 'claude-steer').texts('', { kind: ['typed'] }), [
    'STEER-B see image',
    'STEER-A use pnpm',
    'Start.',
  ]);
  t.same(await chatOf(recorded(t, 'claude-narration'), '6ac3'), [
    'user: Fix it.',
    'progress: Starting.',
    'progress: The bug is in the cart total; checking the tests next.',
    'assistant: Fixed.',
  ]);
});

for (const [name, inner] of [
  ['claude-subagent', 'Child prose.'],
  ['codex-subagent', 'Child commentary.'],
] as const) {
  t.test(`${name}: the answer counts once, and inner steps only when asked for`, async (t) => {
    const desk = recorded(t, name);
    const conversations = await desk.catalog.listConversations(desk.homes);
    t.equal(conversations.length, 1);
    t.equal(
      (await desk.catalog.list(desk.homes))
        .filesNeededBy(conversations[0]!.id)
        .filter((file) => file.endsWith('.jsonl')).length,
      2,
    );
    const answers = desk.everything().filter((passage) => passage.startsWith('helper'));
    t.equal(answers.length, 1);
    t.same(desk.texts(`"${inner}"`), []);
    const all = desk.everything({ session: conversations[0]!.id, helpers: true, limit: 2 });
    t.ok(all.includes(`helper reply: ${inner}`));
    t.same(
      all.filter((passage) => passage === answers[0] || passage.endsWith('Use a helper.')),
      ['typed: Use a helper.', answers[0]],
    );
  });
}

t.test('Codex code mode: each command counts once, printed or not', async (t) => {
  const desk = recorded(t, 'codex-codemode');
  const outputs = desk.hits('', { kind: ['tool_output'], tool: 'shell' });
  t.same(
    outputs.map(({ text }) => text),
    ['never-42-printed\n', 'FAIL ECONNREFUSED 5432\n'],
  );
  t.equal(outputs[0]!.call, 'exec_command echo never-$((6*7))-printed');
  t.equal(desk.hits('ECONNREFUSED', { kind: ['tool_output'] }).length, 1);
  t.same(await readContextSize((await desk.catalog.listConversations(desk.homes))[0]!), {
    tokens: 1050,
    window: 258_400,
  });
});

t.test('Codex forks and reverts', async (t) => {
  const desk = recorded(t, 'codex-forks');
  const typedIn = async (prefix: string) =>
    desk.texts('', { kind: ['typed'], session: (await desk.catalog.findConversations(desk.homes, prefix))[0]!.id });
  t.same(await typedIn('01a2d518-5e17'), ['in the paginated fork', 'second', 'first']);
  t.same(await typedIn('01a2d518-608a'), ['in the legacy fork', 'second', 'first']);
  t.equal((await typedIn('01a2d518-627e')).length, 3, 'what a revert took back was still seen');
  t.same(await chatOf(desk, '01a2d518-627e'), ['user: kept', 'assistant: ok', 'user: after revert', 'assistant: ok']);
  t.same(await chatOf(desk, '01a2d518-627e', 10), ['user: after revert', 'assistant: ok']);
  t.equal(desk.hits('second', { limit: 1 }).length, 2, 'once for each of the two originals');
  const summaries = desk.hits('SUMMARY');
  t.same(
    summaries.map(({ kind }) => kind),
    ['summary', 'summary'],
  );
  t.same([summaries[0]!.text, summaries[0]!.compacted], ['SUMMARY', false]);
  t.same(desk.texts('', { kind: ['typed'], compacted: true }), ['first', 'first']);
  t.same(desk.texts('pnpm'), [], 'AGENTS.md is not typed');
});

t.test('compactions take their place among the messages', async (t) => {
  const desk = new Desk(t);
  const compactMetadata = { trigger: 'auto', preTokens: 900, postTokens: 40 };
  const boundary = { ...claude.boundary(), compactMetadata };
  const summary = claude.typed('So far.', { isCompactSummary: true });
  desk.claude(
    lines(
      claude.typed('Of old.', { isCompactSummary: true }),
      claude.reply('Looking.'),
      boundary,
      claude.attachment({ type: 'date' }),
      summary,
      claude.reply('Done.'),
      boundary,
      summary,
    ),
  );
  t.same(await chatOf(desk, 'one'), [
    'auto compaction from undefined to undefined: Of old.',
    'progress: Looking.',
    'auto compaction from 900 to 40: So far.',
    'assistant: Done.',
  ]);

  const usage = (total_tokens: number) =>
    codex.event({ type: 'token_count', info: { last_token_usage: { total_tokens } } });
  const compacted = (message: string) => codex.line('compacted', { message });
  desk.codex(
    lines(codex.meta('two'), usage(900), compacted(''), usage(40), codex.reply('Done.'), usage(70), compacted('All.')),
  );
  t.same(await chatOf(desk, 'two'), [
    'auto compaction from 900 to 40: undefined',
    'assistant: Done.',
    'manual compaction from 70 to undefined: All.',
  ]);
});
