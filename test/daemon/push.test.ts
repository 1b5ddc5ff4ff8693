import fs from 'node:fs';
import path from 'node:path';
import t, { type Test } from 'tap';
import { WatchedSession } from '../support/chat.js';
import { startPushService } from '../support/push-service.js';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { until } from '../support/wait.js';

t.test('Web Push', async (t) => {
  const sandbox = new Sandbox(t);
  const agent = new StandIn(sandbox);
  const newSubscriber = await startPushService(sandbox);
  const call = (route: string, key: string | null, json?: object) => sandbox.fetch(`/api/${route}`, { key, json });
  const statusOf = async (key: string): Promise<any> => (await call('push', key)).json();
  const echoSession = (name?: string) => WatchedSession.create(sandbox, { name });
  const bodies = ({ received }: ReturnType<typeof newSubscriber>) => received.map(({ message }) => message.body);

  async function signIn() {
    const { url } = await (await sandbox.connect()).request('web.link', {});
    const response = await call('sign-in', null, { code: url.split('code=')[1] });
    return ((await response.json()) as any).key as string;
  }

  async function subscribedBrowser(test: Test) {
    const [key, phone] = [await signIn(), newSubscriber()];
    test.equal((await call('push/subscribe', key, phone.subscription)).status, 200);
    test.teardown(() => call('sign-out', key, {}));
    return { key, phone };
  }

  await t.test('a question, an answer and a failure arrive signed, encrypted and scrubbed', async (t) => {
    const { key, phone } = await subscribedBrowser(t);
    const session = await WatchedSession.create(sandbox);
    await session.send('Use kiwiLantern5521');
    const turn = await agent.nextTurn();
    await session.channel.request('secret.set', { name: 'LATER', value: 'kiwiLantern5521' });
    void turn.askPermission({ command: 'login kiwiLantern5521' });
    const about = { session: session.id, title: 'Use [REDACTED]' };
    t.same(await phone.nextMessage(), { ...about, body: 'Needs an answer: login [REDACTED]' });
    turn.finish(`${'語'.repeat(230)} kiwiLantern5521 ${'語'.repeat(9000)}`);
    t.same(await phone.nextMessage(), { ...about, body: `${'語'.repeat(230)} [REDACTE…` });
    await session.send('Again');
    (await agent.nextTurn()).fail('No credit');
    t.match((await phone.nextMessage()).body, /^The turn failed\. .*No credit/);

    const { headers, signer, claims } = phone.received[0]!;
    t.equal(signer, (await statusOf(key)).publicKey);
    t.equal(claims.aud, new URL(phone.subscription.endpoint).origin);
    t.same([headers['content-encoding'], headers.ttl, headers.urgency], ['aes128gcm', '86400', 'high']);
  });

  await t.test('only a browser can subscribe, and only with a usable endpoint and keys', async (t) => {
    const key = await signIn();
    const { subscription } = newSubscriber();
    t.equal((await call('push/subscribe', null, subscription)).status, 401);
    t.equal((await call('push/subscribe', sandbox.ownerKey, subscription)).status, 403);
    for (const change of [
      { endpoint: 'http://push.invalid/1' },
      { endpoint: subscription.endpoint.replace('http', 'ftp') },
      { endpoint: subscription.endpoint.replace('//', '//name:word@') },
      { endpoint: 'nonsense' },
      { keys: { ...subscription.keys, auth: 'short' } },
      { keys: { ...subscription.keys, p256dh: 'B'.repeat(87) } },
    ])
      t.equal((await call('push/subscribe', key, { ...subscription, ...change })).status, 400, JSON.stringify(change));
    t.equal((await statusOf(key)).endpoint, null);
    const endpoint = subscription.endpoint.replace('http', 'https');
    await call('push/subscribe', key, { ...subscription, endpoint });
    t.equal((await statusOf(key)).endpoint, endpoint);
    await call('sign-out', key, {});
  });

  await t.test('a subscription ends with the bell, a sign-out, a revocation and a 410', async (t) => {
    const session = await echoSession();
    const revoked = await subscribedBrowser(t);
    await sandbox.output('oct', ['web', '--revoke', '--no-open']);
    const [muted, left, gone, staying] = await Promise.all([1, 2, 3, 4].map(() => subscribedBrowser(t)));
    await call('push/unsubscribe', muted!.key, {});
    await call('sign-out', left!.key, {});
    gone!.phone.answers.push({ status: 410 });
    await session.say('One');
    await until(async () => (await statusOf(gone!.key)).endpoint === null);
    await session.say('Two');
    await until(() => staying!.phone.received.length === 2);
    t.same(
      [revoked, muted, left, gone].map((browser) => browser!.phone.received.length),
      [0, 0, 0, 1],
    );
  });

  await t.test('a service that is busy or never answers holds up no turn, no other browser and no stop', async (t) => {
    const [silent, busy, briefly, working] = await Promise.all([1, 2, 3, 4].map(() => subscribedBrowser(t)));
    silent!.phone.answers.push('never', 'never');
    busy!.phone.answers.push({ status: 429, headers: { 'retry-after': '600' } });
    briefly!.phone.answers.push({ status: 429, headers: { 'retry-after': '1' } });
    const session = await WatchedSession.create(sandbox);
    const answer = async (text: string) => {
      await session.send('Go');
      (await agent.nextTurn()).finish(text);
      t.equal((await working!.phone.nextMessage()).body, text);
    };
    await answer('One');
    await until(() => briefly!.phone.received.length === 2, 'the second attempt');
    await answer('Two');
    await until(() => briefly!.phone.received.length === 3 && silent!.phone.received.length === 2);
    t.same(bodies(briefly!.phone), ['One', 'One', 'Two']);
    t.same(bodies(busy!.phone), ['One'], 'nothing is sent during the pause that the service asked for');
    const log = fs.readFileSync(path.join(sandbox.octHome, 'log'), 'utf8');
    t.match(log, /push to 127\.0\.0\.1:\d+: the service answered 429/);

    const before = await statusOf(busy!.key);
    await sandbox.stopDaemon();
    t.same(await statusOf(busy!.key), before, 'the subscription and the daemon’s key survive a restart');
    t.equal(before.endpoint, busy!.phone.subscription.endpoint);
  });
});
