import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { claude, codex, Desk, lines } from '../recall/desk.js';

const image = { type: 'image', source: { type: 'base64', data: 'iVBORw0KGgo' } };
const claudeRecords = () => [
  claude.typed([
    { type: 'text', text: '<ide_opened_file>a.ts</ide_opened_file>' },
    image,
    { type: 'text', text: 'Fix it' },
  ]),
  claude.typed('Base directory for this skill', { isMeta: true }),
  claude.typed('<oct-catch-up>\n<user>\nold\n</user>\n</oct-catch-up>\n\nAnd now?'),
  claude.typed('<command-name>/model</command-name>\n<command-args>opus</command-args>'),
  claude.typed('<local-command-stdout>Set model</local-command-stdout>'),
  claude.typed('<bash-input>ls</bash-input>'),
  claude.typed('<bash-stdout>a &amp; b</bash-stdout><bash-stderr></bash-stderr>'),
  claude.entry('assistant', { message: { content: [{ type: 'thinking', thinking: 'Hmm', signature: 'c2ln' }] } }),
  claude.call('a', { file_path: 'a.ts', limit: 20, all: true }, 'Read'),
  claude.call('b', { command: 'make' }),
  claude.output('b', '\x1b[31mno\x1b[0m rule', { failed: true, toolUseResult: 'Error: no rule' }),
  claude.output('a', 'let a\n\n<system-reminder>\nBe careful\n</system-reminder>\n'),
  claude.call('c', { prompt: 'Look' }, 'Agent'),
  claude.output('c', [
    { type: 'text', text: 'Found' },
    { type: 'text', text: 'agentId: a1 (for resuming)\n<usage>9</usage>' },
  ]),
  claude.reply('An inline step', { isSidechain: true }),
  claude.reply('API Error: 500', { isApiErrorMessage: true }),
  claude.typed('[Request interrupted by user]'),
  claude.attachment({ type: 'file', filename: 'b.ts', content: { file: { content: 'let b' } } }),
  claude.attachment({ type: 'skill_listing', content: 'skills' }),
  { type: 'api-request-blob', message: { role: 'user', content: 'Fix it' } },
  claude.typed(
    'This session is being continued from a previous conversation that ran out of context. The summary below covers the earlier portion of the conversation.\n\nSummary:\nAll well.\n\nIf you need specific details from before compaction, read on.',
    { isCompactSummary: true },
  ),
];

const end = (id: string, output: string, code = 0) =>
  codex.event({ type: 'exec_command_end', call_id: id, aggregated_output: output, exit_code: code });
const status = { status: { a1: { completed: 'Three callers' } }, timed_out: false };
const codexRecords = () => [
  codex.meta('two'),
  codex.typed('<environment_context>\n<cwd>/srv/api</cwd>\n</environment_context>'),
  codex.typed('Test it'),
  codex.event({ type: 'user_message', message: 'Test it' }),
  codex.call('a', { cmd: 'go test', yield_time_ms: 1000 }),
  codex.output('a', '', 'running with session ID 77'),
  codex.call('b', { session_id: 77, chars: '' }, 'write_stdin'),
  end('a', 'FAIL cart\n', 1),
  codex.output('b', 'FAIL cart\n', 'exited with code 1'),
  codex.call('c', { cmd: 'cat log' }),
  end('c', 'head, the middle that the model lost, tail'),
  codex.output('c', 'head…9 tokens truncated…tail'),
  codex.call('d', { cmd: 'sleep 9' }),
  codex.output('d', '', 'running with session ID 78'),
  end('d', 'never polled'),
  codex.call('e', { command: ['bash', '-lc', 'ls'] }, 'shell'),
  codex.item({ type: 'function_call_output', call_id: 'e', output: '{"output":"a\\nb","metadata":{"exit_code":2}}' }),
  codex.item({ type: 'function_call_output', call_id: 'f', output: JSON.stringify(status) }),
  codex.typed(
    `<subagent_notification>\n${JSON.stringify({ agent_path: 'a1', status: status.status.a1 })}\n</subagent_notification>`,
  ),
  codex.call('g', { message: 'Still at it' }, 'send_message_to_user_async'),
  codex.item({ type: 'function_call_output', call_id: 'g', output: '{"accepted":true}' }),
  codex.reply('So far so good'),
  codex.line('compacted', { message: 'Another language model started to solve this problem.\nSo far so good' }),
];

t.test("Claude's records", async (t) => {
  const desk = new Desk(t);
  desk.claude(lines(...claudeRecords()));
  t.same(desk.everything(), [
    'typed: Fix it',
    'typed: And now?',
    'typed: /model opus',
    'typed: !ls',
    'tool_output: a & b',
    'reasoning: Hmm',
    'tool_call: Read a.ts\n20',
    'tool_call: Bash make',
    'failed tool_output: no rule',
    'tool_output: let a',
    'tool_call: Agent Look',
    'helper tool_output: Found',
    'tool_output: let b',
    'summary: All well.',
  ]);
  t.match(desk.hits('make rule'), [
    { tool: 'Bash', call: 'Bash make', failed: true, compacted: true, title: 'Fix it' },
  ]);
  t.same(desk.texts('make', { kind: ['tool_output'] }), [], 'one term must be in the output');
  t.same(desk.texts('inline', { helpers: true }), ['An inline step']);
});

t.test("Codex's records", async (t) => {
  const desk = new Desk(t);
  desk.codex(lines(...codexRecords()));
  t.same(desk.everything(), [
    'typed: Test it',
    'tool_call: exec_command go test',
    'tool_call: write_stdin 77',
    'failed tool_output: FAIL cart\n',
    'tool_call: exec_command cat log',
    'tool_output: head, the middle that the model lost, tail',
    'tool_call: exec_command sleep 9',
    'tool_output: never polled',
    'tool_call: shell bash -lc ls',
    'failed tool_output: a\nb',
    'helper reply: Three callers',
    'reply: Still at it',
    'summary: So far so good',
  ]);
  t.same(desk.texts('"go test" FAIL'), ['FAIL cart\n'], 'a poll answers the command that it polled');
});

t.test('the oldest rollouts have no envelope, and one time', async (t) => {
  const desk = new Desk(t);
  const bare = codexRecords()
    .slice(1, 3)
    .map(({ payload }) => payload);
  desk.codex(
    lines(
      { id: 'two', timestamp: '2025-08-01T10:00:00Z', instructions: '' },
      { record_type: 'state' },
      ...bare,
      bare[1],
    ),
  );
  const hit = { text: 'Test it', cwd: '/srv/api', time: '2025-08-01T10:00:00.000Z' };
  t.match(desk.hits('test', { limit: 1 }), [hit, hit]);
});

for (const [vendor, records] of [
  ['claude', claudeRecords],
  ['codex', codexRecords],
] as const) {
  t.test(`${vendor}: a BOM, CRLF, blank lines, a missing newline and small segments change nothing`, async (t) => {
    const clean = lines(...records());
    const read = (content: string, segmentBytes?: number) => {
      const desk = new Desk(t, { segmentBytes });
      desk[vendor](content);
      return [desk.everything(), desk.search({ q: 'absent' }).notice];
    };
    for (const variant of [
      `\ufeff${clean}`,
      clean.replaceAll('\n', '\r\n'),
      `\n${clean.replaceAll('\n', '\n \n')}`,
      clean.trimEnd(),
    ]) {
      t.same(read(variant), read(clean));
    }
    t.same(read(clean, 50), read(clean));
  });

  t.test(`${vendor}: no value in any field, and no stray bytes, keep the rest from being found`, async (t) => {
    const desk = new Desk(t);
    const write = vendor === 'claude' ? claude : codex;
    const damage = fc.tuple(fc.integer({ min: 2, max: 9 }), fc.nat(), fc.jsonValue({ maxDepth: 2 }), fc.uint8Array());
    const property = fc.property(damage, ([period, phase, value, bytes]) => {
      let count = phase;
      const damaged = records()
        .slice(1)
        .map((record) =>
          JSON.stringify(record, (name, field) => (name && count++ % (3 * period) === 0 ? 'VALUE' : field)).replaceAll(
            '"VALUE"',
            () => JSON.stringify(value),
          ),
        );
      const torn = damaged[phase % damaged.length]!.slice(0, phase % 200);
      const text = `${lines(records()[0])}${damaged.join('\n')}\n${torn}${lines(write.typed('the survivor'))}`;
      desk[vendor](Buffer.concat([Buffer.from(text), bytes]));
      assert.ok(desk.everything().includes('typed: the survivor'));
    });
    t.doesNotThrow(() =>
      fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 200, endOnFailure: true }),
    );
  });
}
