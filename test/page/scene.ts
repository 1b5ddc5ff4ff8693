import type { BrowserContextOptions } from 'playwright-core';
import type { Test } from 'tap';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { composer, launchBrowser, newTab, signInLink } from './browser.js';

/** One daemon, agent and browser for a test file. The daemon keeps its port when it is restarted. */
export async function setScene(t: Test) {
  const sandbox = new Sandbox(t);
  const agent = new StandIn(sandbox);
  const [browser, { url }] = await Promise.all([launchBrowser(sandbox), sandbox.status()]);
  sandbox.configure({ port: Number(new URL(url).port) });

  /** A tab that is not signed in. The test fails on any fault in it. */
  async function tab(test: Test, options?: BrowserContextOptions) {
    const { page, faults } = await newTab(browser, options);
    test.teardown(async () => {
      await page.context().close();
      if (faults.length > 0) throw new Error(faults.join('\n'));
    });
    return page;
  }

  /** A signed-in tab on a session: by default a new one with the stand-in agent. */
  async function open(test: Test, { session, ...options }: BrowserContextOptions & { session?: string } = {}) {
    session ??= await sandbox.newSession({ engine: 'claude' });
    const page = await tab(test, options);
    await page.goto(await signInLink(sandbox, session));
    await composer(page).waitFor();
    await page.locator('.viewport[aria-busy=false]').waitFor();
    return { page, session };
  }

  return { sandbox, agent, url, tab, open };
}
