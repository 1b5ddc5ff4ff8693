import t from 'tap';
import { Sandbox } from '../support/sandbox.js';

t.test("the page's files are served with their type, caching and policy, compressed or not", async (t) => {
  const sandbox = new Sandbox(t);
  const [{ url }] = await sandbox.records('octd', ['start']);
  const page = await (await fetch(url)).text();
  const asset = (extension: string) => '/' + new RegExp(`assets/[\\w-]+\\.${extension}`).exec(page)![0];
  const files = [
    ['/', 'text/html; charset=utf-8', 'no-cache'],
    [asset('js'), 'text/javascript; charset=utf-8', 'max-age=31536000, immutable'],
    [asset('css'), 'text/css; charset=utf-8', 'max-age=31536000, immutable'],
  ];
  const names = [
    'content-type',
    'cache-control',
    'content-encoding',
    'vary',
    'x-content-type-options',
    'referrer-policy',
  ];
  for (const [route, type, caching] of files) {
    for (const gzip of ['gzip', null]) {
      const { headers } = await fetch(url + route, { headers: { 'accept-encoding': gzip ? 'gzip, br' : 'identity' } });
      t.same(
        names.map((name) => headers.get(name)),
        [type, caching, gzip, 'accept-encoding', 'nosniff', 'no-referrer'],
        route,
      );
      t.match(headers.get('content-security-policy'), /^default-src 'none';/);
    }
  }
  const missing = await fetch(`${url}/assets/none.js`);
  t.same([missing.status, missing.headers.get('cache-control')], [404, 'no-store']);
});
