// Seeded transcripts with the make-up of real ones. Of a Claude file's bytes about 18% are searchable text, 30% second
// copies, 19% progress and 10% base64; of a Codex file's, 53% text, 20% second copies and 6% token counts.
import fs from 'node:fs';
import path from 'node:path';
import type { Vendor } from '../../lib/protocol/sessions.js';
import type { Prose } from './prose.js';

export interface Generated {
  id: string;
  file: string;
}

interface Writing {
  prose: Prose;
  id: string;
  cwd: string;
  now: () => string;
}

export function generateTranscript(prose: Prose, vendor: Vendor, home: string, cwd: string, bytes: number): Generated {
  const id = prose.uuid();
  let time = Date.UTC(2026, 0, 1) + prose.below(300) * 86_400_000;
  const day = new Date(time).toISOString().slice(0, 10);
  const file =
    vendor === 'claude'
      ? path.join(home, 'projects', cwd.replace(/\W/g, '-'), `${id}.jsonl`)
      : path.join(home, 'sessions', ...day.split('-'), `rollout-${day}T00-00-00-${id}.jsonl`);
  const writing = { prose, id, cwd, now: () => new Date((time += 1 + prose.below(4000))).toISOString() };
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const descriptor = fs.openSync(file, 'w');
  let [written, lines] = [0, ''];
  for (const record of (vendor === 'claude' ? claudeRecords : codexRecords)(writing)) {
    lines += `${JSON.stringify(record)}\n`;
    if (lines.length < 64 * 1024) continue;
    written += fs.writeSync(descriptor, lines);
    lines = '';
    if (written >= bytes) break;
  }
  fs.closeSync(descriptor);
  return { id, file };
}

function* claudeRecords({ prose, id, cwd, now }: Writing) {
  const noise = Buffer.from(prose.hex(8192), 'hex').toString('base64');
  const record = (type: string, fields: object) => ({
    parentUuid: prose.uuid(),
    isSidechain: false,
    type,
    ...fields,
    uuid: prose.uuid(),
    timestamp: now(),
    cwd,
    sessionId: id,
    version: '2.1.358',
  });
  const usage = { input_tokens: 3, cache_read_input_tokens: 81_234, output_tokens: 212, service_tier: 'standard' };
  const says = (block: object) =>
    record('assistant', { message: { id: `msg_${prose.hex(24)}`, role: 'assistant', content: [block], usage } });
  for (;;) {
    yield record('user', { message: { role: 'user', content: prose.text(prose.size(80, 400), 'prose') } });
    for (let steps = prose.below(20); steps > 0; steps--) {
      if (prose.random() < 0.3) {
        const signature = noise.slice(prose.below(3600));
        yield says({ type: 'thinking', thinking: prose.text(prose.size(150, 900), 'prose'), signature });
      }
      if (prose.random() < 0.3) yield says({ type: 'text', text: prose.text(prose.size(90, 300), 'prose') });
      const [call, edit] = [`toolu_${prose.hex(24)}`, prose.random() < 0.2];
      const input = edit
        ? { file_path: prose.path(), new_string: prose.text(prose.size(400, 2000), 'code') }
        : { command: `npm test -- ${prose.path()}` };
      yield says({ type: 'tool_use', id: call, name: edit ? 'Edit' : 'Bash', input });
      for (let ticks = prose.below(7); ticks > 0; ticks--) {
        yield record('progress', { data: { type: 'bash_progress', output: prose.text(150, 'code') }, toolUseID: call });
      }
      const output = edit ? `The file ${prose.path()} has been updated.` : prose.text(prose.size(380, 3600), 'code');
      const content = [{ tool_use_id: call, type: 'tool_result', content: output, is_error: prose.random() < 0.05 }];
      const toolUseResult = edit ? { originalFile: prose.text(prose.size(4000, 16_000), 'code') } : { stdout: output };
      yield record('user', { message: { role: 'user', content }, toolUseResult });
    }
    yield says({ type: 'text', text: prose.text(prose.size(500, 2000), 'prose') });
  }
}

function* codexRecords({ prose, id, cwd, now }: Writing) {
  const item = (payload: object) => ({ timestamp: now(), type: 'response_item', payload });
  const event = (payload: object) => ({ timestamp: now(), type: 'event_msg', payload });
  const instructions = { text: prose.text(12_000, 'prose') };
  function* message(role: string, text: string, phase?: string) {
    yield event({ type: role === 'user' ? 'user_message' : 'agent_message', message: text });
    yield item({
      type: 'message',
      role,
      content: [{ type: role === 'user' ? 'input_text' : 'output_text', text }],
      phase,
    });
  }
  yield {
    timestamp: now(),
    type: 'session_meta',
    payload: { id, cwd, source: 'cli', base_instructions: instructions },
  };
  for (;;) {
    yield {
      timestamp: now(),
      type: 'turn_context',
      payload: { cwd, user_instructions: instructions.text.slice(0, 3500) },
    };
    yield* message('user', prose.text(prose.size(80, 400), 'prose'));
    for (let steps = prose.below(24); steps > 0; steps--) {
      if (prose.random() < 0.3) yield* message('assistant', prose.text(prose.size(180, 400), 'prose'), 'commentary');
      const [call, edit, code] = [`call_${prose.hex(24)}`, prose.random() < 0.2, Number(prose.random() < 0.05)];
      const output = edit ? 'Success.' : prose.text(prose.size(900, 8000), 'code');
      yield edit
        ? item({
            type: 'custom_tool_call',
            call_id: call,
            name: 'apply_patch',
            input: prose.text(prose.size(1500, 6000), 'code'),
          })
        : item({
            type: 'function_call',
            name: 'exec_command',
            arguments: JSON.stringify({ cmd: `rg -n ${prose.name()}` }),
            call_id: call,
          });
      if (prose.random() < 0.35)
        yield event({ type: 'exec_command_end', call_id: call, aggregated_output: output, exit_code: code });
      const header = `Chunk ID: ${prose.hex(6)}\nWall time: 0.1 seconds\nProcess exited with code ${code}\nOutput:\n`;
      yield item({ type: 'function_call_output', call_id: call, output: header + output });
      const usage = {
        input_tokens: prose.below(2e5),
        cached_input_tokens: 4096,
        output_tokens: 212,
        total_tokens: 81_234,
      };
      yield event({ type: 'token_count', info: { total_token_usage: usage, last_token_usage: usage } });
    }
    yield* message('assistant', prose.text(prose.size(700, 2500), 'prose'), 'final_answer');
  }
}
