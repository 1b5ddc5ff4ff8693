// The interfaces that programs use.
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import { readLocalFiles, uploadFiles } from '../../../lib/client/upload.js';
import { entryPages } from '../../../lib/chat/entry-pages.js';
import type { Channel } from '../../../lib/protocol/channel.js';
import type { MethodName } from '../../../lib/protocol/methods.js';
import { type Driver, expectIn } from './driver.js';
import { listener, PENDING, STOPPED } from './listener.js';
import type { Stage } from './stage.js';

async function subscribe(channel: Channel, session: string) {
  const events = new EventEmitter();
  channel.onEvent = (event) => events.emit('data', JSON.stringify(event));
  await channel.request('subscribe', { session });
  return listener(events);
}

async function protocol(channel: Channel, stage: Stage): Promise<Driver> {
  const { session } = stage;
  const hear = await subscribe(channel, session);
  const ask = (method: MethodName, params: object = {}) => channel.request(method, { session, ...params } as never);
  const expect = async (mark: string, answer: Promise<unknown>) => expectIn(await answer, mark);
  return {
    history: () => expect(stage.lastWords, ask('history')),
    older: (before) => expect('"message"', ask('history', { before })),
    replay: (after) => Promise.all([hear(stage.lastWords), ask('subscribe', { after, follow: false })]),
    search: (q, mark) => expect(mark, ask('recall.search', { q })),
    searchAll: (q, mark) => expect(mark, channel.request('recall.search', { all: true, q })),
    show: (id, mark) => expect(mark, ask('recall.show', { id, context: 3 })),
    send: (text, mark) => Promise.all([hear(mark), ask('message.send', { text })]),
    steer: (text) => ask('message.send', { text, steer: true }),
    stop: () => Promise.all([hear(STOPPED), ask('session.stop')]),
    update: (tell, mark) => hear(mark, tell),
    approve: (question) =>
      Promise.all([hear(PENDING).then(() => ask('approval.answer', { answer: 'allow' })), question()]),
    attach: async (file) => uploadFiles(channel, session, await readLocalFiles([file])),
    compact: () => expect('"state":"done"', ask('session.compact')),
    pin: (text) => expect(text, ask('session.pin', { text })),
    note: () => expect('[oct recall]', ask('agent.note')),
    rename: (name) => expect(name, ask('session.set', { name })),
    usage: () => expect('inputTokens', ask('session.usage')),
    export: async () => {
      let last: unknown[] = [];
      for await (const entries of entryPages(channel, session)) last = [...last, ...entries].slice(-100);
      expectIn(last, 'Say something.');
    },
    resume: () => ask('session.resume').then(() => ask('session.reclaim')),
    key: () => ask('session.key'),
    audit: () => expect('search', ask('audit.list')),
    list: (mark) => expect(mark, channel.request('session.list', {})),
    create: (name) => channel.request('session.create', { name }),
    handOff: () => ask('session.handoff'),
    adopt: (conversation) => channel.request('session.adopt', { conversation }),
    clear: (spare) => ask('session.clear', { session: spare }),
    remove: (spare) => ask('session.remove', { session: spare }),
    signIn: () => expect('code=', ask('web.link')),
    secret: (name, value) => channel.request('secret.set', { name, value }),
    listSecrets: (name) => expect(name, channel.request('secret.list', {})),
    removeSecret: (name) => channel.request('secret.remove', { name }),
    forgetSecrets: () => channel.request('secret.forget', { olderThanMs: 0 }),
    engines: () => expect('claude', channel.request('engine.list', {})),
    status: () => expect('pid', channel.request('daemon.status', {})),
    close: async () => channel.close(),
  };
}

export const socket = async (stage: Stage) => protocol(await stage.sandbox.connect(), stage);

/** A conversation resumes only on the daemon's machine. */
export async function webSocket(stage: Stage): Promise<Driver> {
  const { sandbox } = stage;
  const channel = await sandbox.connect({ url: (await sandbox.status()).url, key: sandbox.ownerKey });
  return { ...(await protocol(channel, stage)), resume: undefined };
}

/** HTTP answers once a message is saved, so the reply is awaited on the socket. */
export async function http({ sandbox, session, lastWords }: Stage): Promise<Driver> {
  const { url } = await sandbox.status();
  const channel = await sandbox.connect();
  const hear = await subscribe(channel, session);
  const ask = async (route: string, body?: string | FormData, key = sandbox.ownerKey) => {
    const authorization = `Bearer ${key}`;
    const headers = { authorization, ...(typeof body === 'string' && { 'content-type': 'application/json' }) };
    const response = await fetch(url + route, { method: body ? 'POST' : 'GET', headers, body });
    if (!response.ok) throw new Error(await response.text());
    return Buffer.from(await response.arrayBuffer());
  };
  const api = `/api/sessions/${session}`;
  return {
    history: async () => expectIn(await ask(`${api}/messages`), lastWords),
    older: async (before) => expectIn(await ask(`${api}/messages?before=${before}`), '"message"'),
    download: (path) => ask(`${api}/attachments?${new URLSearchParams({ path })}`),
    signIn: (link) => ask('/api/sign-in', JSON.stringify({ code: /code=([\w-]+)/.exec(link)![1] })),
    signOut: (signedIn) => ask('/api/sign-out', '{}', JSON.parse(String(signedIn)).key),
    search: async (query, mark) => expectIn(await ask(`/session/${session}/search?q=${query}`), mark),
    send: (text, mark) => Promise.all([hear(mark), ask(`${api}/messages`, JSON.stringify({ text }))]),
    steer: (text) => ask(`${api}/messages`, JSON.stringify({ text, steer: true })),
    attach(file) {
      const form = new FormData();
      form.append('files', new Blob([fs.readFileSync(file)]), 'file');
      return ask(`${api}/attachments`, form);
    },
    close: async () => channel.close(),
  };
}

/** The agent's own side: its update is seen, and its question answered, on the socket. */
export async function mcp({ sandbox, session }: Stage): Promise<Driver> {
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
    show: async (show, mark) => expectIn(await call('recall', { show, context: 3 }), mark),
    update: (_tell, mark) => Promise.all([hear(mark), call('send_status_update', { message: mark })]),
    approve: (_ask, mark) =>
      Promise.all([hear(PENDING).then(allow), call('request_user_approval', { summary: mark, question: 'Go on?' })]),
    close: () => (channel.close(), server.child.stdin.end(), server.done),
  };
}
