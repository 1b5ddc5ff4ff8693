import { accessibilityFaults, button, launchBrowser, newTab, send, shows, signInLink } from '../page/browser.js';
import { say } from './model/script.js';
import { forEachVendor } from './rig.js';

await forEachVendor("the page's new session takes a model and an effort from the vendor's list", async (t, rig) => {
  const { box, model, vendor } = rig;
  const { page } = await newTab(await launchBrowser(box));
  await page.goto(await signInLink(box));
  await button(page, 'Start a session').click();
  await page.getByLabel('Directory').fill(box.workspace);
  await page.getByLabel('Name').fill('chat');
  await page.getByLabel('Engine').selectOption(vendor);
  const offered = page.getByRole('group', { name: 'What the vendor offers' }).getByRole('button').nth(1);
  await offered.click();
  await page.getByLabel('Effort').selectOption('low');
  await page.getByLabel('Plan mode').check();
  const chosen = await offered.getAttribute('title');
  t.same(await accessibilityFaults(page), []);
  await button(page, 'Create').click();
  model.script([say('Hello.')]);
  await send(page, 'Hi');
  await shows(page, 'Hello.');
  t.hasStrict(await rig.show(), { model: chosen, effort: 'low', plan: true });
  const { output_config: config, reasoning } = JSON.parse(model.last.body);
  t.equal((config ?? reasoning).effort, 'low');
});
