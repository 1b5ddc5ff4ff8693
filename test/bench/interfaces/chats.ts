// The interfaces that people use.
import path from 'node:path';
import { composer, launchBrowser, newTab, signInLink } from '../../page/browser.js';
import { Pane } from '../../tui/tmux.js';
import { watchPane } from '../pane-clock.js';
import type { Driver, Subject } from './driver.js';

export async function page({ sandbox, session, lastWords }: Subject): Promise<Driver> {
  const browser = await launchBrowser(sandbox);
  const { page: tab } = await newTab(browser);
  const shows = (selector: string, text: string) =>
    tab.waitForFunction(
      ([within, wanted]) => [...document.querySelectorAll(within!)].some((it) => it.textContent.includes(wanted!)),
      [selector, text],
    );
  const enter = async (text: string) => {
    await tab.keyboard.insertText(text);
    await tab.keyboard.press('Enter');
  };
  await tab.goto(await signInLink(sandbox, session));
  await composer(tab).focus();
  return {
    history: () => tab.reload({ waitUntil: 'commit' }).then(() => shows('article', lastWords)),
    search: (query, mark) => enter(`/recall ${query}`).then(() => shows('.hit', mark)),
    send: (text, mark) => enter(text).then(() => shows('article', mark)),
    update: (tell, mark) => (tell(), shows('article', mark)),
    approve: (ask, mark) =>
      Promise.all([ask(), shows('.approval pre', mark).then(() => tab.click('.approval button:text-is("Allow")'))]),
    async attach(file) {
      const stored = tab.waitForResponse(/attachments/);
      await tab.setInputFiles('input[type=file]', file);
      await stored;
    },
    compact: (mark) => enter('/compact').then(() => shows('details', mark)),
    async tidy(feature) {
      if (feature === 'search') await tab.getByRole('button', { name: 'Close recall' }).click();
      if (feature === 'attach') await tab.getByRole('button', { name: /^Remove/ }).click();
      await composer(tab).focus();
    },
    close: () => browser.close(),
  };
}

export async function terminal({ sandbox, session, lastWords }: Subject): Promise<Driver> {
  const pane = await Pane.open(sandbox, { width: 160, height: 50 });
  const { time, keys } = watchPane(sandbox, pane);
  const enter = (text: string) => keys(`'${text}' Enter`);
  const start = () => time(enter(`oct-tui -s ${session}`), lastWords);
  await start();
  return {
    history: () => time(keys('C-d'), '[?1049l').then(start),
    search: (query, mark) => time(enter(`/recall ${query}`), mark),
    send: (text, mark) => time(text.length < 100 ? enter(text) : () => void pane.paste(text).then(keys('Enter')), mark),
    update: time,
    approve: (ask, mark) => Promise.all([time(() => {}, mark).then(enter('y')), ask()]),
    // Files go up with their message.
    attach: (file, mark) =>
      time(enter(`/attach ${path.basename(file)}`), '[file').then(() => time(keys('Enter'), mark)),
    compact: () => time(enter('/compact'), 'compacted'),
    async tidy(feature) {
      if (feature === 'search') await pane.press('Escape').then(() => pane.shows('● connected'));
    },
  };
}
