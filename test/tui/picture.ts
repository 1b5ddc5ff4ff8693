// Takes the manual's picture of the terminal chat: npx tsx test/tui/picture.ts
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { launchBrowser } from '../page/browser.js';
import { projectRoot, Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { Pane } from './tmux.js';

const COLOURS = ['#15161e', '#f7768e', '#9ece6a', '#e0af68', '#7aa2f7', '#bb9af7', '#7dcfff', '#c0caf5'];
const STYLE = `body { margin: 0 }
  pre { display: inline-block; margin: 0; padding: 16px 20px; background: #1a1b26; color: #c0caf5;
    font: 15px/19px 'JetBrains Mono', 'DejaVu Sans Mono', monospace }
  span { display: inline-block; width: 1ch }`;

const DIAGNOSIS = `It is a **keep-alive race**: the payment stub closes idle sockets after 5 s, just as our client reuses one. The client now retires them sooner:

\`\`\`ts
export const agent = new Agent({ keepAlive: true, timeout: 4_000 });
\`\`\``;

/** Draws a capture of tmux with one cell for each character. */
function toHtml(capture: string) {
  let style: Record<string, string> = {};
  return capture.replace(/\p{Cc}\[([\d;]*)m|[^\n]/gu, (character, codes?: string) => {
    if (codes === undefined) {
      const css = Object.entries(style).map(([name, value]) => `${name}:${value}`);
      return `<span style="${css.join(';')}">&#${character.codePointAt(0)};</span>`;
    }
    // The chat's only colour outside the basic palette is its grey.
    for (const code of codes
      .replace(/38;5;\d+/, '90')
      .split(';')
      .map(Number)) {
      if (code === 0) style = {};
      else if (code === 1) style['font-weight'] = 'bold';
      else if (code === 2) style.opacity = '0.6';
      else if (code === 7) style.background = 'currentColor';
      else if (code === 39) delete style.color;
      else if (code === 90) style.color = '#7f849c';
      else if (code >= 30 && code <= 37) style.color = COLOURS[code - 30]!;
    }
    return '';
  });
}

const sandbox = new Sandbox(undefined, { defaultEngine: 'claude' });
try {
  const agent = new StandIn(sandbox);
  const shop = path.join(sandbox.env.HOME!, 'shop');
  const source = path.join(shop, 'src/http.ts');
  fs.mkdirSync(path.dirname(source), { recursive: true });
  fs.writeFileSync(source, 'keepAlive: true\n');
  const commit = 'git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Start';
  execFileSync('sh', ['-c', commit], { cwd: shop, env: sandbox.env });
  const pane = await Pane.open(sandbox, { width: 98, height: 34 });
  await pane.enter('cd ~/shop; clear; oct-tui --new --name checkout-flake');
  await pane.shows('● connected', / · ask /);

  await pane.enter('The checkout test fails about one run in ten on CI. Find out why, and fix it.');
  let turn = (await agent.nextTurn()).fillContext(12);
  turn.runTool('npm test -- checkout --repeat 30', 'Exit code 1\nECONNRESET', { failed: true });
  turn.say('Reproduced: 3 of 30 runs fail with `ECONNRESET`, always on the first request after a pause.');
  turn.callTool('Read', { file_path: source }).endTool();
  const edit = { file_path: source, old_string: 'keepAlive: true', new_string: 'keepAlive: true, timeout: 4_000' };
  await turn.awaitSnapshot();
  fs.writeFileSync(source, `${edit.new_string}\n`);
  turn.callTool('Edit', edit).endTool().runTool('npm test -- checkout --repeat 200').finish(DIAGNOSIS);
  await pane.shows('keep-alive race', /1 file/);

  await pane.enter('Check whether the refund client has the same problem.');
  turn = await agent.nextTurn();
  const todos = [
    { content: 'Reproduce it in the refund test', status: 'in_progress' },
    { content: 'Apply the same fix', status: 'pending' },
  ];
  turn.callTool('TodoWrite', { todos }).endTool().startTool('npm test -- refund');
  await pane.type('Share one agent between them');
  await pane.shows('npm test -- refund', 'between them');

  const capture = (await pane.tmux('capture-pane', '-pe')).trimEnd();
  const page = await (await launchBrowser(sandbox)).newPage({ viewport: { width: 1000, height: 800 } });
  await page.setContent(`<style>${STYLE}</style><pre>${toHtml(capture)}</pre>`);
  await page.locator('pre').screenshot({ path: path.join(projectRoot, 'docs/images/tui.png') });
} finally {
  await sandbox.close();
}
