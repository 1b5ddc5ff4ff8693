// One long conversation in the formats of OpenCode, Gemini CLI, Copilot CLI and pi, with the repeats that each writes.
import fs from 'node:fs';
import path from 'node:path';
import type { Sandbox } from '../support/sandbox.js';
import { homeOf, openDatabase } from '../transcripts/agent-homes.js';
import type { Prose } from './prose.js';

export const MORE_AGENTS = ['opencode', 'gemini', 'copilot', 'pi'] as const;
export type Agent = (typeof MORE_AGENTS)[number];

/** A prompt, or one answer of the model with its command. */
type Step = { id: string; time: number; text: string; command?: string; output?: string };

export interface Conversation {
  id: string;
  /** The vendor's own file. */
  file: string;
  append: (bytes: number) => Promise<void>;
}

const OPENCODE_TABLES = `
  CREATE TABLE session (id text PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
  CREATE TABLE event_sequence (aggregate_id text PRIMARY KEY, seq);
  CREATE TABLE message (id text PRIMARY KEY, session_id, time_created, time_updated, data);
  CREATE TABLE part (id text PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
  CREATE INDEX message_order ON message (session_id, time_created, id);
  CREATE INDEX part_order ON part (message_id, id);
  CREATE INDEX part_session ON part (session_id);`;

export async function startConversation(agent: Agent, sandbox: Sandbox, prose: Prose): Promise<Conversation> {
  const [home, cwd, id] = [homeOf(sandbox, agent), sandbox.workspace, agent === 'opencode' ? 'ses_1' : prose.uuid()];
  let time = Date.UTC(2026, 0, 1);
  const generate = (bytes: number, format: (step: Step) => string) => {
    let written = '';
    while (written.length < bytes) {
      const step = { id: prose.uuid(), time: (time += 1000), text: prose.text(prose.size(90, 400), 'prose') };
      const run = { command: `npm test -- ${prose.path()}`, output: prose.text(prose.size(900, 8000), 'code') };
      written += format(prose.random() < 0.1 ? step : { ...step, ...run });
    }
    return written;
  };
  if (agent === 'opencode') {
    const file = path.join(home, 'opencode.db');
    const database = await openDatabase(file);
    sandbox.onClose(database.close);
    await database.run(
      `${OPENCODE_TABLES} INSERT INTO session VALUES ('${id}', NULL, '${cwd}', 'Long', ${time}, ${time})`,
    );
    const append = (bytes: number) =>
      database.run(
        `BEGIN; ${generate(bytes, opencodeRows)} REPLACE INTO event_sequence VALUES ('${id}', ${time}); COMMIT`,
      );
    return { id, file, append };
  }
  const timestamp = new Date(time).toISOString();
  const { name, header, records } = {
    gemini: {
      name: `tmp/work/chats/session-2026-01-01T00-00-${id.slice(0, 8)}.jsonl`,
      header: { sessionId: id, projectHash: '', startTime: timestamp },
      records: geminiRecords,
    },
    copilot: {
      name: `session-state/${id}/events.jsonl`,
      header: { type: 'session.start', data: { version: 1, context: { cwd } }, timestamp },
      records: copilotRecords,
    },
    pi: { name: `sessions/--work--/${id}.jsonl`, header: { type: 'session', id, cwd, timestamp }, records: piRecords },
  }[agent];
  const lines = (all: object[]) => all.map((record) => `${JSON.stringify(record)}\n`).join('');
  const file = sandbox.write(path.join(home, name), lines([header]));
  const format = (step: Step) => lines(records(step, new Date(step.time).toISOString()));
  return { id, file, append: (bytes) => fs.promises.appendFile(file, generate(bytes, format)) };
}

function opencodeRows({ id, time, text, command, output }: Step) {
  const row = (table: string, ids: string, data: object) =>
    `INSERT INTO ${table} VALUES (${ids}, 'ses_1', ${time}, ${time}, '${JSON.stringify(data).replaceAll("'", "''")}');`;
  const state = { status: 'completed', input: { command }, output, metadata: { output, exit: 0 } };
  const parts = command
    ? [
        { type: 'step-start' },
        { type: 'text', text },
        { type: 'tool', tool: 'bash', callID: id, state },
        { type: 'step-finish' },
      ]
    : [{ type: 'text', text }];
  const message = { role: command ? 'assistant' : 'user', time: { created: time, completed: time } };
  return (
    row('message', `'msg_${time}'`, message) +
    parts.map((part, at) => row('part', `'prt_${time}${at}', 'msg_${time}'`, part)).join('')
  );
}

function geminiRecords({ id, text, command, output }: Step, timestamp: string) {
  const touched = { $set: { lastUpdated: timestamp } };
  if (!command) return [{ id, timestamp, type: 'user', content: [{ text }] }, touched];
  const message = {
    id,
    timestamp,
    type: 'gemini',
    content: text,
    thoughts: [],
    tokens: { total: 1020 },
    model: 'demo',
  };
  const call = { id: `call_${id}`, name: 'run_shell_command', args: { command }, timestamp };
  const response = { output: `<untrusted_context>\nOutput: ${output}\nProcess Group PGID: 7\n</untrusted_context>` };
  const result = [{ functionResponse: { id: call.id, name: call.name, response } }];
  return [
    message,
    touched,
    { ...message, toolCalls: [{ ...call, status: 'scheduled' }] },
    { ...message, toolCalls: [{ ...call, status: 'success', result, resultDisplay: output }] },
    { id: `${id}_response`, timestamp, type: 'user', content: result },
    touched,
  ];
}

function copilotRecords({ id, text, command, output }: Step, timestamp: string) {
  const event = (type: string, data: object) => ({ type, data, id: `${id}-${type}`, timestamp, parentId: id });
  if (!command) return [event('user.message', { content: text, transformedContent: text })];
  const call = { toolCallId: id, name: 'bash', arguments: { command } };
  return [
    event('assistant.message', { content: text, toolRequests: [call] }),
    event('tool.execution_start', call),
    event('tool.execution_complete', {
      toolCallId: id,
      success: true,
      shellExecution: { exitCode: 0 },
      result: { content: output, detailedContent: output },
    }),
  ];
}

function piRecords({ id, text, command, output }: Step, timestamp: string) {
  const entry = (role: string, content: object[], fields = {}) => ({
    type: 'message',
    id: id + role,
    timestamp,
    message: { role, content, ...fields },
  });
  if (!command) return [entry('user', [{ type: 'text', text }])];
  return [
    entry('assistant', [
      { type: 'text', text },
      { type: 'toolCall', id, name: 'bash', arguments: { command } },
    ]),
    entry('toolResult', [{ type: 'text', text: output }], { toolCallId: id, isError: false }),
  ];
}
