import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { needs } from '../support/needs.js';
import { projectRoot, Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { until } from '../support/wait.js';
import { ENTER, startFirefox, startWebKit } from './driver.js';

const PICTURE = path.join(projectRoot, 'fixtures/images/red.png');

const BROWSERS = [
  { name: 'Firefox', start: startFirefox, programs: ['firefox-esr'] },
  { name: 'WebKit', start: startWebKit, programs: ['WebKitWebDriver', 'Xvfb'] },
];

for (const { name, start, programs } of BROWSERS) {
  t.test(`the main flows in ${name}`, needs(...programs), async (t) => {
    const sandbox = new Sandbox(t);
    const agent = new StandIn(sandbox);
    const [browser, session] = await Promise.all([start(sandbox), sandbox.newSession({ engine: 'claude' })]);
    const { url } = await sandbox.status();
    sandbox.configure({ port: Number(new URL(url).port) });

    /** A command fails while the page is being replaced, so every wait tries again after an error. */
    const holds = (code: string) => until(() => browser.evaluate(code).catch(() => false), code);
    const element = (role: string, label: string, within?: string) =>
      until(() => browser.find(role, label, within).catch(() => undefined), `the ${role} "${label}"`);
    const click = async (role: string, label: string) => browser.click(await element(role, label));
    const textOf = (label: string) => `document.querySelector('[aria-label="${label}"]').innerText`;
    const shows = (label: string, text: string) => holds(`${textOf(label)}.includes(${JSON.stringify(text)})`);
    const write = async (text: string) => {
      await click('textbox', 'Message');
      await browser.type(text);
    };

    await t.test('sign in', async (t) => {
      await browser.goto(await sandbox.output('oct', ['web', '--no-open', '-s', session]));
      await element('textbox', 'Message');
      t.equal(await browser.evaluate('location.href'), `${url}/#session=${session}`);
    });

    await t.test('send and approve', async (t) => {
      await write(`run the tests${ENTER}`);
      const turn = await agent.nextTurn();
      t.match(turn.text, /run the tests$/);
      const decision = turn.askPermission({ command: 'npm test' });
      await click('button', 'Allow');
      t.equal((await decision).behavior, 'allow');
      turn.runTool('npm test', 'FAIL walrus.test.ts').finish('One test **fails**.');
      await shows('Conversation', 'One test fails.');
    });

    await t.test('attach', async (t) => {
      await browser.chooseFile(PICTURE);
      await holds(`document.body.innerText.includes('${fs.statSync(PICTURE).size} B')`);
      await write('look');
      await click('button', 'Send');
      const turn = await agent.nextTurn();
      t.same(fs.readFileSync(/Attached file: (.*)/.exec(turn.text)![1]!), fs.readFileSync(PICTURE));
      turn.finish('It is red.');
      await shows('Conversation', 'It is red.');
      await holds(`document.querySelector('[aria-label=Conversation] img').naturalWidth`);
    });

    await t.test('reload', async (t) => {
      await write('a draft');
      await browser.reload();
      await shows('Conversation', 'It is red.');
      t.equal(await browser.evaluate(`document.querySelector('[aria-label=Message]').value`), 'a draft');
    });

    await t.test('search', async (t) => {
      await click('button', 'Recall');
      await holds(`document.activeElement.closest('[role=search]') !== null`);
      await browser.type('walrus');
      await t.resolves(holds(`document.body.innerText.includes('FAIL walrus.test.ts')`));
    });

    await t.test('open while the daemon accepts connections and answers none', async (t) => {
      await holds(`navigator.serviceWorker.controller && localStorage['oct.last-state'].includes('It is red.')`);
      const { pid } = await sandbox.status();
      await browser.goto('about:blank');
      process.kill(pid, 'SIGSTOP');
      try {
        await browser.goto(url);
        await t.resolves(shows('Conversation', 'It is red.'));
      } finally {
        process.kill(pid, 'SIGCONT');
      }
      await shows('Sessions', 'Connected');
    });

    await t.test('open without the daemon, and sign out when it is back', async (t) => {
      await holds(`localStorage['oct.last-state'].includes('It is red.')`);
      await sandbox.stopDaemon();
      await browser.goto('about:blank');
      await browser.goto(url);
      await shows('Conversation', 'It is red.');
      await sandbox.status();
      await shows('Sessions', 'Connected');
      await click('button', 'Sign out');
      await browser.click(await element('button', 'Sign out', await element('dialog', 'Sign out?')));
      await element('heading', 'Sign in to oct');
      t.same(await browser.evaluate('Object.keys(localStorage)'), []);
    });
  });
}
