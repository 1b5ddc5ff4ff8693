import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const SERVER = `
require('node:fs').appendFileSync(process.argv[2], 'started\\n');
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const answer = (id, text) => send({ id, result: { content: [{ type: 'text', text }] } });
const tool = (name, annotations) => ({ name, description: name, inputSchema: { type: 'object' }, annotations });
const tools = [tool('greet'), tool('deploy'), tool('look', { readOnlyHint: true })];
const requestedSchema = { type: 'object', properties: { replicas: { type: 'integer' } } };
let deploying;
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params, result } = JSON.parse(line);
  const serverInfo = { name: 'mine', version: '1' };
  if (id === undefined) return;
  if (!method) answer(deploying, JSON.stringify(result));
  else if (method === 'initialize') send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  else if (method === 'tools/list') send({ id, result: { tools } });
  else if (method !== 'tools/call') send({ id, error: { code: -32601, message: 'Unknown method' } });
  else if (params.name === 'greet') answer(id, 'hello from mine');
  else if (params.name === 'look') answer(id, 'all is well');
  else {
    deploying = id;
    send({ id: 'form', method: 'elicitation/create', params: { message: 'How many?', requestedSchema } });
  }
});`;

/** Gives both vendors an MCP server of the user's own, `mine`, with `greet`, `deploy` (it asks a question) and `look` (it only reads). */
export function addUsersServer(home: string) {
  const [script, log] = [path.join(home, 'mine.cjs'), path.join(home, 'mine.log')];
  const mine = { command: process.execPath, args: [script, log] };
  writeFileSync(script, SERVER);
  writeFileSync(
    path.join(home, '.claude.json'),
    JSON.stringify({ mcpServers: { mine: { ...mine, alwaysLoad: true } } }),
  );
  appendFileSync(
    path.join(home, '.codex/config.toml'),
    `\n[mcp_servers.mine]\ncommand = ${JSON.stringify(mine.command)}\nargs = ${JSON.stringify(mine.args)}\nrequired = true\n`,
  );
  return { program: mine, starts: () => (existsSync(log) ? readFileSync(log, 'utf8').split('\n').length - 1 : 0) };
}
