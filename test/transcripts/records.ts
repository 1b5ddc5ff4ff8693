// A record of each kind that a vendor writes.
import { claude, codex } from '../recall/desk.js';

const image = { type: 'image', source: { type: 'base64', data: 'iVBORw0KGgo' } };
export const claudeRecords = () => [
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
export const codexRecords = () => [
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
