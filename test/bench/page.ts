import type { Page } from 'playwright-core';
import { launchBrowser, newTab, send, shows, signInLink } from '../page/browser.js';
import { Sandbox } from '../support/sandbox.js';
import { seedMessages } from '../support/seed.js';
import { StandIn } from '../support/stand-in.js';
import { median, percentile, report, round, type BenchOptions } from './measure.js';

const SHORT = 100;
const WEIGHT_KB = 140;
const CODE = '```ts\nconst total = items.reduce((sum, item) => sum + item.price, 0);\n```';

const textOf = (n: number) =>
  n % 2
    ? `Question ${n}`
    : `Answer ${n}, with **emphasis** and \`code\`.\n\n- One\n- Two${n % 10 ? '' : `\n\n${CODE}`}`;

export async function run({ quick }: BenchOptions) {
  const sandbox = new Sandbox();
  const length = quick ? 5000 : 100_000;
  try {
    const agent = new StandIn(sandbox);
    const short = await sandbox.newSession();
    const long = await sandbox.newSession({ engine: 'claude' });
    await seedMessages(sandbox, short, SHORT, textOf);
    await seedMessages(sandbox, long, length, textOf);
    const { page } = await newTab(await launchBrowser(sandbox));
    const { url } = await sandbox.status();
    // tsx wraps named functions in a helper of its own, which the page has not got.
    await page.addInitScript('window.__name = (value) => value');

    const weight = await firstLoad(page, await signInLink(sandbox, short));
    report(
      'First load, compressed, with the highlighter',
      `${round(weight)} kB`,
      `under ${WEIGHT_KB} kB`,
      weight < WEIGHT_KB,
    );

    const times = { short: [] as number[], long: [] as number[] };
    for (let turn = 0; turn < (quick ? 3 : 11); turn++) {
      times.short.push(await timeToOpen(page, `${url}/#session=${short}`));
      times.long.push(await timeToOpen(page, `${url}/#session=${long}`));
    }
    const [few, many] = [median(times.short), median(times.long)];
    const opening = `${round(many / few)}x (${round(many)} ms, against ${round(few)})`;
    report(
      `Opening ${length.toLocaleString('en')} messages, against ${SHORT}`,
      opening,
      'at most 1.5x',
      many <= 1.5 * few,
    );

    await send(page, 'Go on');
    const turn = await agent.nextTurn();
    const cost = await mainThreadMs(page, async () => {
      for (let n = 1; n <= 100; n++) {
        turn.stream(`${textOf(2 * n)}\n\nToken${n} `);
        await page.waitForFunction(
          (text) => document.querySelector('.streamed')?.textContent.includes(text),
          `Token${n}`,
        );
      }
    });
    report('Main thread for each piece of a streamed reply that grows to 100 paragraphs', `${round(cost / 100)} ms`);
    turn.finish('Finished.');
    await shows(page, 'Finished.');

    const distance = quick ? 1000 : 10_000;
    const { rows, steps } = await scrollBack(page, length - distance);
    const bound = `at most ${rows} rows; ${round(percentile(steps, 50))} ms a step of 50`;
    report(`Scrolling back through ${distance.toLocaleString('en')} messages`, bound, 'a bounded DOM', rows <= 200);
  } finally {
    await sandbox.close();
  }
}

/** Kilobytes over the wire, headers included. */
async function firstLoad(page: Page, link: string) {
  await page.goto(link);
  await page.locator('.keyword').first().waitFor();
  const loaded = await page.evaluate(() => performance.getEntries().map(({ name }) => name));
  // The files are fetched again, because the page is not told the size of one that came through its service worker.
  const addresses = loaded.filter((name) => name.startsWith('http') && !name.includes('/api/'));
  let bytes = 0;
  for (const address of new Set([...addresses, new URL('service-worker.js', link).href])) {
    const response = await fetch(address, { method: 'HEAD', headers: { 'accept-encoding': 'gzip' } });
    bytes += Number(response.headers.get('content-length'));
  }
  return bytes / 1000;
}

/** From the start of the navigation to the frame after the messages are there, by the page's clock. */
async function timeToOpen(page: Page, address: string) {
  await page.goto('about:blank');
  await page.goto(address, { waitUntil: 'commit' });
  return page.evaluate(async () => {
    while (!document.querySelector('[data-seq]')) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now();
  });
}

async function mainThreadMs(page: Page, work: () => Promise<void>) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const used = async () =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration')!.value;
  const before = await used();
  await work();
  return 1000 * ((await used()) - before);
}

function scrollBack(page: Page, goal: number) {
  return page.evaluate(async (number) => {
    const viewport = document.querySelector('.viewport')!;
    const first = () => Number(/\d+/.exec(viewport.querySelector('[data-seq]')!.textContent));
    const steps: number[] = [];
    let rows = 0;
    for (let from = first(); from > number; from = first()) {
      const start = performance.now();
      viewport.scrollTo(0, 0);
      while (first() === from) await new Promise(requestAnimationFrame);
      steps.push(performance.now() - start);
      rows = Math.max(rows, viewport.querySelectorAll('[data-seq]').length);
    }
    return { rows, steps };
  }, goal);
}
