import { parseLines, type RunOptions, type Sandbox } from '../support/sandbox.js';
import { until } from '../support/wait.js';

/** Speaks to a running oct-mcp as a vendor does. */
export class McpClient {
  readonly server: ReturnType<Sandbox['start']>;
  #lastId = 0;

  constructor(box: Sandbox, env: RunOptions['env'] = {}) {
    this.server = box.start('oct-mcp', [], { env });
  }

  get replies() {
    const { stdout } = this.server;
    return parseLines(stdout.slice(0, stdout.lastIndexOf('\n') + 1));
  }

  write(message: object) {
    this.server.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  /** Returns the request's id. */
  begin(method: string, params?: object) {
    this.write({ id: ++this.#lastId, method, params });
    return this.#lastId;
  }

  request(method: string, params?: object) {
    const id = this.begin(method, params);
    return until(() => this.replies.find((reply) => reply.id === id), `a reply to ${method}`);
  }

  /** The text of the result, after `FAILED: ` if it is an error. */
  async call(name: string, input: object, meta?: object): Promise<string> {
    const { result } = await this.request('tools/call', { name, arguments: input, _meta: meta });
    return (result.isError ? 'FAILED: ' : '') + result.content[0].text;
  }

  async toolNames() {
    return (await this.request('tools/list')).result.tools.map(({ name }: any) => name);
  }
}
