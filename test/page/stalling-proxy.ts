import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import tls from 'node:tls';
import type { Sandbox } from '../support/sandbox.js';

/** Puts an HTTPS proxy in front of the daemon, as its `publicUrl`. While `stalled`, it drops all traffic and closes nothing. */
export async function startStallingProxy(sandbox: Sandbox) {
  const pem = path.join(sandbox.root, 'proxy.pem');
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1'.split(' ');
  execFileSync('openssl', [...request, '-keyout', `${pem}.key`, '-out', pem], { stdio: 'ignore' });
  const daemonPort = Number(new URL((await sandbox.status()).url).port);
  const proxy = { url: '', stalled: false };
  const server = tls.createServer({ key: fs.readFileSync(`${pem}.key`), cert: fs.readFileSync(pem) }, (browser) => {
    const daemon = net.connect(daemonPort, '127.0.0.1');
    for (const [from, to] of [
      [browser, daemon],
      [daemon, browser],
    ] as const) {
      from.on('data', (data) => proxy.stalled || to.write(data));
      from.on('error', () => {}).on('close', () => proxy.stalled || to.end());
      from.unref();
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  proxy.url = `https://127.0.0.1:${(server.address() as net.AddressInfo).port}`;
  sandbox.configure({ publicUrl: proxy.url });
  return proxy;
}

/** The browser does not know the proxy's certificate, and so would refuse the service worker. */
export const THROUGH_PROXY = { ignoreHTTPSErrors: true, serviceWorkers: 'block' } as const;
