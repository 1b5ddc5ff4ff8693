import { once } from 'node:events';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { Sandbox } from '../support/sandbox.js';

const BYTES_PER_SECOND = 20_000;

async function* throttle(source: AsyncIterable<Buffer>) {
  for await (const chunk of source) {
    for (let start = 0; start < chunk.length; start += BYTES_PER_SECOND / 10) {
      yield chunk.subarray(start, start + BYTES_PER_SECOND / 10);
      await sleep(100);
    }
  }
}

t.test('a request that takes long to upload is not mistaken for a silent daemon', async (t) => {
  const sandbox = new Sandbox(t);
  const session = await sandbox.newSession();
  const { port } = new URL((await sandbox.status()).url);
  const tunnel = net.createServer((client) => {
    const daemon = net.connect(Number(port), '127.0.0.1');
    pipeline(client, throttle, daemon, () => {});
    pipeline(daemon, client, () => {});
  });
  await once(tunnel.listen(0, '127.0.0.1'), 'listening');
  sandbox.onClose(() => tunnel.close());

  const url = `http://127.0.0.1:${(tunnel.address() as net.AddressInfo).port}`;
  // This takes 14 seconds to send, and a command gives up on a silent daemon after 12.
  const input = 'word '.repeat((14 * BYTES_PER_SECOND) / 5) + 'end';
  const env = { OCT_KEY: sandbox.ownerKey };
  const { code, stdout, stderr } = await sandbox.run('oct-send', ['--url', url, '-s', session], { input, env });
  t.same([code, stderr], [0, '']);
  t.ok(stdout === `${input}\n`, 'the whole message arrives');
});
