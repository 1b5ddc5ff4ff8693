import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { anthropic } from './anthropic.js';
import { chatCompletions, COPILOT_TOOLS, OPENCODE_TOOLS, PI_TOOLS } from './chat-completions.js';
import { gemini } from './gemini.js';
import { responses } from './responses.js';
import { say, summary, type ModelRequest, type Reply, type WireFormat } from './script.js';

export const SUMMARY = 'The user is fixing the build.';

const FORMATS: Record<string, WireFormat> = {
  '/v1/messages': anthropic,
  '/v1/responses': responses,
  '/opencode/chat/completions': chatCompletions(OPENCODE_TOOLS),
  '/copilot/chat/completions': chatCompletions(COPILOT_TOOLS),
  '/pi/chat/completions': chatCompletions(PI_TOOLS),
};

type Scripted = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

/** A model on loopback that every vendor CLI can call, and that says what a test tells it to. */
export class ScriptedModel {
  readonly requests: ModelRequest[] = [];
  /** One reply for each request of the root agent, in order. */
  readonly replies: Scripted[] = [];
  readonly helperReplies: Scripted[] = [];
  /** For when those have run out. */
  fallback: Scripted = [say('ok')];
  compaction: Scripted = [summary(SUMMARY)];

  readonly #arrivals = new EventEmitter();
  readonly #server = createServer((request, response) => void this.#serve(request, response));

  static async start() {
    const model = new ScriptedModel();
    await once(model.#server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get url() {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get last() {
    return this.requests.at(-1)!;
  }

  script(...replies: Scripted[]) {
    this.replies.push(...replies);
  }

  /** The first request, past or to come, that `matches`. */
  async request(matches: (request: ModelRequest) => boolean) {
    while (!this.requests.some(matches)) await once(this.#arrivals, 'request');
    return this.requests.find(matches)!;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse) {
    const route = incoming.url!.split('?')[0]!;
    const format = /generateContent$/i.test(route) ? gemini : FORMATS[route];
    const body = await text(incoming).catch(() => '');
    if (route.endsWith(':countTokens')) return void response.end('{"totalTokens":100}');
    if (!format || !body) return void response.writeHead(404).end('{}');
    const fields = JSON.parse(body);
    const keys = [incoming.headers['x-api-key'] ?? [], incoming.headers.authorization ?? []].flat();
    const request = { body, keys, ...format.read(fields, incoming.headers) };
    const reply = format.automaticReply?.(fields) ?? (await this.#replyTo(request));
    if ('status' in reply) {
      const { status, headers, ...error } = reply;
      response.writeHead(status, { 'content-type': 'application/json', ...headers });
      return void response.end(
        JSON.stringify({ type: 'error', error: format === gemini ? { code: status, ...error } : error }),
      );
    }
    const answer = { model: fields.model, ...(Array.isArray(reply) ? { steps: reply } : reply) };
    if (format.whole && !fields.stream && !route.endsWith(':streamGenerateContent')) {
      response.writeHead(200, { 'content-type': 'application/json' });
      return void response.end(JSON.stringify(format.whole(answer)));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream', ...('headers' in reply && reply.headers) });
    await format.stream(
      answer,
      (type, data) => {
        response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
      },
      (data) => response.write(`data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`),
    );
    response.end();
  }

  #replyTo(request: ModelRequest) {
    this.requests.push(request);
    this.#arrivals.emit('request');
    const queue = request.helper ? this.helperReplies : this.replies;
    const scripted = request.compaction ? this.compaction : (queue.shift() ?? this.fallback);
    return typeof scripted === 'function' ? scripted(request) : scripted;
  }
}
