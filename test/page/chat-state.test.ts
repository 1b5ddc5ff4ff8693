import type { Page } from 'playwright-core';
import fs from 'node:fs';
import t from 'tap';
import { needs } from '../support/needs.js';
import { seedMessages } from '../support/seed.js';
import { until } from '../support/wait.js';
import { button, composer, conversation, messages, send, settled, shows, signInLink } from './browser.js';
import { setScene } from './scene.js';
import { scrollThrough } from './scrolling.js';
import { startStallingProxy, THROUGH_PROXY } from './stalling-proxy.js';

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const { sandbox, agent, open, tab } = needs('chromium').skip ? ({} as never) : await setScene(t);

const bubble = (page: Page, text: string) => page.getByRole('article', { name: 'You' }).filter({ hasText: text });
const holds = (page: Page, text: string) =>
  until(async () => (await composer(page).inputValue()) === text, `the draft "${text}"`, 10_000);

async function sendWithFile(page: Page, text: string, name = 'notes.txt', buffer = Buffer.from('notes')) {
  await page.locator('input[type=file]').setInputFiles({ name, mimeType: '', buffer });
  await page.locator('.draft-files small').waitFor();
  await send(page, text);
}

async function secondTab(page: Page) {
  const other = await page.context().newPage();
  await other.goto(page.url());
  await other.locator('.viewport[aria-busy=false]').waitFor();
  return other;
}

await t.test(
  'a double click cancels one message, whose own bubble says so and offers Retry',
  needs('chromium'),
  async (t) => {
    const { page } = await open(t);
    await send(page, 'Work');
    const turn = await agent.nextTurn();
    await sendWithFile(page, 'First file');
    await send(page, 'A steer');
    await sendWithFile(page, 'Second file');
    await bubble(page, 'Second file').getByText('Queued').waitFor();
    await bubble(page, 'First file').getByRole('button', { name: 'Cancel' }).click();
    await bubble(page, 'First file').getByText('Cancelled').waitFor({ timeout: 10_000 });
    await bubble(page, 'Second file').getByRole('button', { name: 'Cancel' }).dispatchEvent('click', { detail: 2 });
    await button(page, 'Retry').click();
    await bubble(page, 'First file').getByText('Queued').waitFor();
    t.same(await bubble(page, 'Cancelled').locator('.bubble').allTextContents(), ['First file']);
    turn.finish('Worked.');
    for (const text of ['A steer', 'Second file', 'First file']) {
      const next = await agent.nextTurn();
      t.equal(
        next.text.replace(/\s+Attached file: .*/, ' with a file'),
        text === 'A steer' ? text : `${text} with a file`,
      );
      next.finish('Read.');
    }
  },
);

await t.test('rows of very uneven height scroll both ways without a jump', needs('chromium'), async (t) => {
  const session = await sandbox.newSession({ engine: 'claude' });
  await seedMessages(sandbox, session, 320, (n) => `Message ${n}${n < 60 && n % 2 === 0 ? '\n\nLine'.repeat(15) : ''}`);
  const { page } = await open(t, { session, viewport: { width: 900, height: 1600 } });
  const isInView = async (text: string) => {
    const box = await conversation(page).getByText(text, { exact: true }).boundingBox();
    return box !== null && box.y > 0 && box.y < 1600;
  };
  await conversation(page).press('Home');
  await until(() => isInView('Message 1'), 'the start', 10_000);
  t.same(await scrollThrough(page, 1500), { jumps: [], mostRows: 200 }, 'down');
  t.ok(await isInView('Message 320'));
  t.same(await scrollThrough(page, -1500), { jumps: [], mostRows: 200 }, 'up');

  await (await sandbox.connect()).request('secret.set', { name: 'WORD', value: 'Message 123' });
  await conversation(page).getByText('Message 123').waitFor({ state: 'detached' });
  t.ok(await isInView('Message 1'), 'storing a secret keeps the place');
  await conversation(page).press('End');
  await t.resolves(until(() => isInView('Message 320'), 'the end', 10_000));
});

await t.test('what a closed tab left unsent is delivered by another, in order', needs('chromium'), async (t) => {
  const { page } = await open(t);
  const other = await secondTab(page);
  await page.context().setOffline(true);
  await sandbox.stopDaemon();
  await page.getByText('Offline.').waitFor();
  await send(page, 'Typed first');
  await shows(page, 'Waiting for the connection');
  await page.close();
  await send(other, 'Typed second');
  await sandbox.status();
  await other.context().setOffline(false);
  const turn = await agent.nextTurn();
  t.equal(turn.text, 'Typed first');
  await bubble(other, 'Typed second')
    .getByRole('button', { name: /^(Cancel|Stop the turn)$/ })
    .waitFor();
  turn.finish('One.');
  const next = await agent.nextTurn();
  t.equal(next.text, 'Typed second');
  next.finish('Two.');
  await shows(other, 'Two.');
  t.equal(await bubble(other, 'Typed').count(), 2);
});

await t.test('drafts, files and half-typed answers', needs('chromium'), async (t) => {
  const { page, session } = await open(t);
  const devtools = await page.context().newCDPSession(page);
  const files = [
    sandbox.mkdir('photos'),
    sandbox.write('huge.bin', Buffer.alloc(11 * 2 ** 20)),
    sandbox.write('dot.png', PNG),
  ];
  for (const type of ['dragEnter', 'drop'] as const) {
    await devtools.send('Input.dispatchDragEvent', {
      type,
      x: 700,
      y: 300,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
  t.match(await page.locator('.toast').textContent(), /"photos" is a folder.*"huge.bin" is over the limit/);
  await page.locator('.draft-files small').waitFor();
  t.same(await page.locator('.draft-files .file-facts > span').allTextContents(), ['dot.png']);

  await composer(page).fill('שלום');
  t.equal(await composer(page).getAttribute('dir'), 'rtl', 'the direction is set without the slow dir="auto"');
  await composer(page).fill('Look');
  const other = await secondTab(page);
  await holds(other, 'Look');
  await composer(page).press('Enter');
  await t.resolves(holds(other, ''), 'a sent draft leaves the other tab');
  await other.close();

  const turn = await agent.nextTurn();
  const asked = turn.askPermission({ questions: [{ question: 'Which?', options: [] }] }, 'AskUserQuestion');
  await page.getByLabel('Your answer').fill('The second');
  fs.rmSync(/Attached file: (.*)/.exec(turn.text)![1]!);
  for (const id of [await sandbox.newSession(), session]) {
    await page.evaluate((hash) => (location.hash = hash), `session=${id}`);
    await until(async () => (await messages(page)).length === (id === session ? 1 : 0));
  }
  t.equal(await page.getByLabel('Your answer').inputValue(), 'The second');
  await t.resolves(page.locator('.thumbnail small').waitFor({ timeout: 10_000 }), 'a picture that is gone says so');
  await button(page, 'Answer').click();
  await asked;

  const allowed = turn.askPermission({ command: 'npm test' });
  await button(page, 'Allow').click();
  await allowed;
  await shows(page, /Allowed: .*npm test/);
  turn.startTool('npm run slow');
  await shows(page, 'npm run slow');
  turn.endTool();
  await page.locator('[data-seq] .step-line').waitFor();
  await t.resolves(
    page.locator('.activity').getByText('Working').waitFor({ timeout: 10_000 }),
    'the activity ends with its command',
  );
  turn.finish('- [ ] open\n- [x] closed');
  await shows(page, '☑ closed');

  await send(page, '/compact');
  const compaction = await agent.nextTurn();
  await send(page, 'Meanwhile');
  await bubble(page, 'Queued').waitFor();
  compaction.compact('Summary').finish();
  (await agent.nextTurn()).finish('Afterwards.');
  await shows(page, 'Afterwards.');
  t.match(await conversation(page).innerText(), /Context compacted.*Meanwhile.*Afterwards/s);
});

await t.test(
  'a link that an HTTPS proxy stalls is shown as dead, and recovers',
  needs('chromium', 'openssl'),
  async (t) => {
    const proxy = await startStallingProxy(sandbox);
    const page = await tab(t, THROUGH_PROXY);
    await page.clock.install();
    await page.goto(await signInLink(sandbox, await sandbox.newSession({ engine: 'claude' })));
    t.ok(page.url().startsWith(proxy.url));
    await send(page, 'Work');
    const turn = await agent.nextTurn();
    await shows(page, 'Working');
    proxy.stalled = true;
    turn.finish('Said while stalled.');
    await page.clock.runFor(29_000);
    await page.getByText('Offline.').waitFor({ timeout: 1000 });
    await shows(page, 'It was working when the connection was lost');
    proxy.stalled = false;
    await page.clock.runFor(11_000);
    t.same(...(await settled(page, ['You: Work', 'Agent: Said while stalled.'])));
  },
);
