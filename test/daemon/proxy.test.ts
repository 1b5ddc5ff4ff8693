// The guide's recipe for a phone: `publicUrl`, here with a path, behind a reverse proxy.
import { once } from 'node:events';
import http from 'node:http';
import net, { type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import t from 'tap';
import { button, composer, launchBrowser, newTab, shows } from '../page/browser.js';
import { needs } from '../support/needs.js';
import { Sandbox } from '../support/sandbox.js';

/** Serves the daemon under /oct/, and passes the browser's Host on. */
async function startProxy(sandbox: Sandbox) {
  const daemon = { host: '127.0.0.1', port: Number(new URL((await sandbox.status()).url).port) };
  const inner = (url = '') => (url.startsWith('/oct/') ? url.slice('/oct'.length) : '/outside');
  const proxy = http.createServer((request, response) => {
    const { method, headers, url } = request;
    const passed = http.request({ ...daemon, method, headers, path: inner(url), agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    pipeline(request, passed, () => {});
  });
  proxy.on('upgrade', ({ url, headers }, socket) => {
    const passed = net.connect(daemon);
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    passed.write(`GET ${inner(url)} HTTP/1.1\r\n${lines.join('')}\r\n`);
    pipeline(socket, passed, socket, () => {});
  });
  sandbox.onClose(() => proxy.close());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  // Chromium takes any name under .localhost for loopback. The daemon does not.
  return `http://box.localhost:${(proxy.address() as AddressInfo).port}/oct`;
}

t.test('a phone signs in, talks and uploads through a proxy', needs('chromium'), async (t) => {
  const sandbox = new Sandbox(t);
  const publicUrl = await startProxy(sandbox);
  const phone = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
  const { page } = await newTab(await launchBrowser(sandbox), phone);
  t.equal((await page.goto(`${publicUrl}/`))!.status(), 403);

  sandbox.configure({ publicUrl });
  await page.goto('about:blank');
  await page.goto(await sandbox.output('oct', ['web', '-s', await sandbox.newSession()]));
  t.ok(page.url().startsWith(publicUrl));
  await composer(page).fill('Look');
  await page.locator('input[type=file]').setInputFiles(sandbox.write('notes.txt', 'From the phone.'));
  await page.locator('.draft-files small').getByText(/ B$/).waitFor();
  await button(page, 'Send').tap();
  await shows(page, /Attached file: .*notes\.txt/);
});
