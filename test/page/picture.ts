// Takes the manual's picture of the page: npx tsx test/page/picture.ts
import path from 'node:path';
import { projectRoot, Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { launchBrowser, newTab, send, signInLink } from './browser.js';
import { stageStory } from './story.js';

const sandbox = new Sandbox();
try {
  const { session } = await stageStory(sandbox, new StandIn(sandbox));
  const { page } = await newTab(await launchBrowser(sandbox), { viewport: { width: 1400, height: 1000 } });
  await page.goto(await signInLink(sandbox, session));
  await send(page, '/recall refund');
  for (const part of ['mark', '.added']) await page.locator(part).first().waitFor();
  await page.screenshot({ path: path.join(projectRoot, 'docs/images/page.png') });
} finally {
  await sandbox.close();
}
