// The page under strain: a huge paste, a turn of very many steps, and a link that dies without closing.
import type { Page } from 'playwright-core';
import { composer, conversation, launchBrowser, newTab, send, shows, signInLink } from '../page/browser.js';
import { startStallingProxy, THROUGH_PROXY } from '../page/stalling-proxy.js';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { median, report, round, type BenchOptions } from './measure.js';

const PASTE_BYTES = 2 * 2 ** 20;
const STEPS = 2000;
const MOST_ELEMENTS = 1000;

export async function run({ quick }: BenchOptions) {
  const sandbox = new Sandbox();
  try {
    const agent = new StandIn(sandbox);
    const proxy = await startStallingProxy(sandbox);
    const permissions = ['clipboard-read', 'clipboard-write'];
    const { page } = await newTab(await launchBrowser(sandbox), { ...THROUGH_PROXY, permissions });
    await page.goto(await signInLink(sandbox, await sandbox.newSession({ engine: 'claude' })));

    await page.evaluate((bytes) => {
      const line = '2027-01-04 12:00:00 INFO request handled in 12 ms by the second worker\n';
      return navigator.clipboard.writeText(line.repeat(Math.ceil(bytes / line.length)));
    }, PASTE_BYTES);
    const bare = await page.context().newPage();
    await bare.setContent('<textarea aria-label="Message" style="width: 640px; height: 288px"></textarea>');
    const times = { page: [] as number[], bare: [] as number[] };
    for (let turn = 0; turn < (quick ? 1 : 3); turn++) {
      times.bare.push(await timeToPaste(bare));
      times.page.push(await timeToPaste(page));
    }
    await bare.close();
    const [ours, least] = [median(times.page), median(times.bare)];
    const paste = `${round(ours / least)}x (${round(ours)} ms, against ${round(least)})`;
    report('Pasting 2 MiB and typing a key, against a bare textarea', paste, 'at most 2x', ours <= 2 * least);

    await send(page, 'Work');
    const turn = await agent.nextTurn();
    for (let n = 1; n <= STEPS; n++) turn.runTool(`step ${n}`, '', { failed: n % 10 === 0 });
    await shows(page, `${STEPS} commands`);
    const countElements = () => conversation(page).locator('*').count();
    const folded = await countElements();
    await conversation(page).getByText(`${STEPS} commands`).click();
    await shows(page, `1–50 of ${STEPS}`);
    const unfolded = await countElements();
    const elements = `${folded} elements folded, ${unfolded} unfolded`;
    report('A turn of 2,000 steps', elements, `under ${MOST_ELEMENTS}`, Math.max(folded, unfolded) < MOST_ELEMENTS);

    proxy.stalled = true;
    const start = performance.now();
    await page.getByText('Offline.').waitFor();
    const seconds = (performance.now() - start) / 1000;
    report('A dead link is shown after', `${round(seconds)} s`, 'at most 30 s', seconds <= 30);
  } finally {
    await sandbox.close();
  }
}

/** Milliseconds from the paste until a key typed after it has been drawn. */
async function timeToPaste(page: Page) {
  await page.bringToFront();
  await composer(page).focus();
  const start = performance.now();
  for (const key of ['ControlOrMeta+V', 'x']) {
    await page.keyboard.press(key);
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  }
  const time = performance.now() - start;
  const length = await composer(page).evaluate((field: HTMLTextAreaElement) => field.value.length);
  if (length <= PASTE_BYTES) throw new Error(`Only ${length} characters were pasted.`);
  await composer(page).fill('');
  return time;
}
