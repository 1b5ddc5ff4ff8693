import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Sandbox } from '../support/sandbox.js';

const REHEARSALS = 5000;

/** Node's client takes a third of a millisecond until it is compiled, so it first practises on a server of its own. */
export async function warmClient(sandbox: Sandbox) {
  const agent = new http.Agent({ keepAlive: true });
  sandbox.onClose(() => agent.destroy());
  const get = (address: string, key: string) =>
    new Promise<string>((resolve, reject) => {
      const request = http.get(address, { agent, headers: { authorization: `Bearer ${key}` } }, (response) => {
        let body = '';
        response.setEncoding('utf8').on('data', (text) => (body += text));
        response.on('end', () => (response.statusCode === 200 ? resolve(body) : reject(new Error(body))));
      });
      request.on('error', reject);
    });

  const server = http.createServer((_request, response) => response.end('x'.repeat(10_000))).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  for (let count = 0; count < REHEARSALS; count++) await get(`http://127.0.0.1:${port}/?q=${count}`, 'none');
  server.close().closeAllConnections();
  return get;
}
