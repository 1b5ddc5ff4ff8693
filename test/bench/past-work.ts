import fs from 'node:fs';
import type { Page } from 'playwright-core';
import { button, launchBrowser, newTab, signInLink } from '../page/browser.js';
import { Sandbox } from '../support/sandbox.js';
import { TerminalConversation } from '../support/transcript.js';
import { median, report, round, type BenchOptions } from './measure.js';

const ROUNDS = 7;

export async function run({ quick }: BenchOptions) {
  const sandbox = new Sandbox();
  const [length, listed] = quick ? [5000, 300] : [100_000, 3000];
  try {
    const conversation = writeConversation(sandbox, length);
    for (let n = 0; n < listed; n++) {
      new TerminalConversation(sandbox, { cwd: `/projects/${n % 30}` }).exchange(`Task ${n}`, 'Done.');
    }
    const start = await sandbox.newSession();
    const { page } = await newTab(await launchBrowser(sandbox));
    // tsx wraps named functions in a helper of its own, which the page has not got.
    await page.addInitScript('window.__name = (value) => value');
    await page.goto(await signInLink(sandbox, start));
    await page.locator('.viewport[aria-busy=false]').waitFor();

    const listing = await timeUntil(page, { click: '.all-work' }, '.past-list .item');
    report(`The first page of ${listed.toLocaleString('en')} conversations`, `${round(listing)} ms`);

    const channel = await sandbox.connect();
    const { results } = await channel.request('recall.search', { session: conversation, q: 'kohlrabi' });
    const compare = async (session: string, kind: string) => {
      const times = { newest: [] as number[], hit: [] as number[] };
      for (let n = 0; n < ROUNDS; n++) {
        const search = `search=kohlrabi&all=1&hit=${results[0]!.id}`;
        await showHit(page, `#session=${start}&${search}`);
        times.newest.push(await timeUntil(page, { hash: `#session=${session}&${search}` }, '[data-seq]'));
        await showHit(page, `#session=${start}&${search}`);
        times.hit.push(await timeUntil(page, { click: '.opened header .link' }, '[data-found]'));
      }
      const [newest, hit] = [median(times.newest), median(times.hit)];
      report(
        `Opening a hit in the middle of ${kind} of ${length.toLocaleString('en')} messages, against its newest page`,
        `${round(hit / newest)}x (${round(hit)} ms, against ${round(newest)})`,
        'at most 2x',
        hit <= 2 * newest,
      );
    };
    await compare(conversation, "a terminal's conversation");
    await compare((await channel.request('session.adopt', { conversation })).id, 'a session');
    channel.close();
  } finally {
    await sandbox.close();
  }
}

/** Writes a transcript with a message for each second, and one unusual word in the middle. Returns its id. */
function writeConversation(sandbox: Sandbox, length: number) {
  const { id, file } = new TerminalConversation(sandbox);
  const lines = Array.from({ length }, (_, n) => {
    const role = n % 2 ? 'assistant' : 'user';
    const text = n === length / 2 + 1 ? 'Sow the kohlrabi.' : `Message ${n}, with **emphasis** and \`code\`.`;
    const timestamp = new Date(Date.UTC(2025, 0, 1, 0, 0, n)).toISOString();
    const message = { id: `m${n}`, role, content: [{ type: 'text', text }] };
    return JSON.stringify({ type: role, uuid: `u${n}`, sessionId: id, cwd: sandbox.workspace, timestamp, message });
  });
  fs.writeFileSync(file, `${lines.join('\n')}\n`);
  return id;
}

async function showHit(page: Page, hash: string) {
  await page.evaluate((next) => (location.hash = next), hash);
  await page.getByText('What shall we do').waitFor();
  await button(page, 'Show in the conversation').waitFor();
  await page.locator('.hit-detail[aria-busy=false]').waitFor();
}

/** From the action to the frame after `selector` is there, by the page's clock. */
function timeUntil(page: Page, action: { click?: string; hash?: string }, selector: string) {
  return page.evaluate(
    async ({ click, hash, wanted }) => {
      const start = performance.now();
      if (click) document.querySelector<HTMLElement>(click)!.click();
      else location.hash = hash!;
      while (!document.querySelector(wanted)) await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
      return performance.now() - start;
    },
    { ...action, wanted: selector },
  );
}
