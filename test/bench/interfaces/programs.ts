// The interfaces that programs use.
import { EventEmitter, on } from 'node:events';
import fs from 'node:fs';
import { readLocalFiles, uploadFiles } from '../../../lib/client/upload.js';
import type { Channel } from '../../../lib/protocol/channel.js';
import { linesOf } from '../../../lib/protocol/frames.js';
import { type Driver, expectIn, type Subject } from './driver.js';

/** Returns a function that waits for the next line to hold some text, having called `act`. */
function listener(source: NodeJS.EventEmitter) {
  return async (text: string, act?: () => void) => {
    const chunks = on(source, 'data');
    act?.();
    for await (const [chunk] of chunks) {
      const line = linesOf(chunk).find((each) => each.includes(text));
      if (line) return line;
    }
    throw new Error(`Nothing held ${text}.`);
  };
}

async function subscribe(channel: Channel, session: string) {
  const events = new EventEmitter();
  channel.onEvent = (event) => events.emit('data', JSON.stringify(event));
  await channel.request('subscribe', { session });
  return listener(events);
}

const PENDING = '"state":"pending"';

export async function commands({ sandbox, session, lastWords }: Subject): Promise<Driver> {
  const run = (command: string, args: string[], input?: string) =>
    sandbox.output(command, ['-s', session, ...args], { input });
  const tail = sandbox.start('oct-tail', ['-s', session, '-f', '-n', '1', '--json']);
  const hear = listener(tail.child.stdout);
  await hear('"message"');
  return {
    history: async () => expectIn(await run('oct-tail', []), lastWords),
    search: async (query, mark) => expectIn(await run('oct-recall', [query]), mark),
    send: async (text, mark) => expectIn(await run('oct-send', [], text), mark),
    update: (tell, mark) => hear(mark, tell),
    approve: (ask) => Promise.all([hear(PENDING).then(() => run('oct-session', ['answer', 'allow'])), ask()]),
    attach: (file) => run('oct-attach', [file]),
    compact: async () => expectIn(await run('oct-compact', ['--json']), '"state":"done"'),
    close: () => (tail.child.kill(), tail.done),
  };
}

async function protocol(channel: Channel, { session, lastWords }: Subject): Promise<Driver> {
  const hear = await subscribe(channel, session);
  const allow = () => channel.request('approval.answer', { session, answer: 'allow' });
  return {
    history: async () => expectIn(await channel.request('history', { session }), lastWords),
    search: async (q, mark) => expectIn(await channel.request('recall.search', { session, q }), mark),
    send: (text, mark) => Promise.all([hear(mark), channel.request('message.send', { session, text })]),
    update: (tell, mark) => hear(mark, tell),
    approve: (ask) => Promise.all([hear(PENDING).then(allow), ask()]),
    attach: async (file) => uploadFiles(channel, session, await readLocalFiles([file])),
    compact: async () => expectIn(await channel.request('session.compact', { session }), '"state":"done"'),
    close: async () => channel.close(),
  };
}

export const socket = async (subject: Subject) => protocol(await subject.sandbox.connect(), subject);

export async function webSocket(subject: Subject) {
  const { sandbox } = subject;
  return protocol(await sandbox.connect({ url: (await sandbox.status()).url, key: sandbox.ownerKey }), subject);
}

/** HTTP answers once a message is saved, so the reply is awaited on the socket. */
export async function http({ sandbox, session, lastWords }: Subject): Promise<Driver> {
  const { url } = await sandbox.status();
  const channel = await sandbox.connect();
  const hear = await subscribe(channel, session);
  const authorization = `Bearer ${sandbox.ownerKey}`;
  const ask = async (route: string, body?: string | FormData) => {
    const headers = { authorization, ...(typeof body === 'string' && { 'content-type': 'application/json' }) };
    const response = await fetch(url + route, { method: body ? 'POST' : 'GET', headers, body });
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  };
  const api = `/api/sessions/${session}`;
  return {
    history: async () => expectIn(await ask(`${api}/messages`), lastWords),
    search: async (query, mark) => expectIn(await ask(`/session/${session}/search?q=${query}`), mark),
    send: (text, mark) => Promise.all([hear(mark), ask(`${api}/messages`, JSON.stringify({ text }))]),
    attach(file) {
      const form = new FormData();
      form.append('files', new Blob([fs.readFileSync(file)]), 'file');
      return ask(`${api}/attachments`, form);
    },
    close: async () => channel.close(),
  };
}

/** The agent's own side: its update is seen, and its question answered, on the socket. */
export async function mcp({ sandbox, session }: Subject): Promise<Driver> {
  const channel = await sandbox.connect();
  const hear = await subscribe(channel, session);
  const { key } = await channel.request('session.key', { session });
  const server = sandbox.start('oct-mcp', [], { env: { OCT_KEY: key } });
  const reply = listener(server.child.stdout);
  const call = async (name: string, input: object) => {
    const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
    server.child.stdin.write(`${JSON.stringify(message)}\n`);
    const line = await reply('"isError"');
    expectIn(line, '"isError":false');
    return line;
  };
  const allow = () => channel.request('approval.answer', { session, answer: 'allow' });
  return {
    search: async (query, mark) => expectIn(await call('recall', { query }), mark),
    update: (_tell, mark) => Promise.all([hear(mark), call('send_status_update', { message: mark })]),
    approve: (_ask, mark) =>
      Promise.all([hear(PENDING).then(allow), call('request_user_approval', { summary: mark, question: 'Go on?' })]),
    close: () => (channel.close(), server.child.stdin.end(), server.done),
  };
}
