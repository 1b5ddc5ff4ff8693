import fs from 'node:fs';
import t from 'tap';
import { needs } from '../support/needs.js';
import { Sandbox } from '../support/sandbox.js';
import { until } from '../support/wait.js';

const box = new Sandbox(t);
for (const name of ['my work', 'ci:nightly', 'x$(touch ran)']) await box.newSession({ name });
box.write('shot.png', '');
box.write('shop/index.js', '');

/** What is typed before Tab, and the words that the shell then has. */
const CASES: Record<string, string> = {
  'oct sess': 'oct|session',
  'oct help atta': 'oct|help|attach',
  'oct completion z': 'oct|completion|zsh',
  'oct session -s ls hando': 'oct|session|-s|ls|handoff',
  'octd sto': 'octd|stop',
  'oct-session new --perm': 'oct-session|new|--permissions',
  'oct send --permissions re': 'oct|send|--permissions|read-only',
  'oct-tail --color=ne': 'oct-tail|--color=never',
  'oct-send --engine ec': 'oct-send|--engine|echo',
  'oct-tail -s my': 'oct-tail|-s|my work',
  'oct-tail -s my\\ w': 'oct-tail|-s|my work',
  'oct-tail -s "my w': 'oct-tail|-s|my work',
  'oct-tail --session=ci:n': 'oct-tail|--session=ci:nightly',
  'oct-session rm x': 'oct-session|rm|x$(touch ran)',
  'oct-attach shot': 'oct-attach|shot.png',
  'oct-session new --cwd sho': 'oct-session|new|--cwd|shop',
};

const SHELLS = {
  bash: { command: 'bash --norc --noprofile', setUp: '' },
  zsh: { command: 'zsh -f', setUp: 'bindkey -e; autoload -U compinit; compinit -u -D;' },
};

for (const [shell, { command, setUp }] of Object.entries(SHELLS)) {
  await t.test(`Tab in ${shell}`, needs(shell, 'tmux'), async (t) => {
    const tmux = (...args: string[]) =>
      box.output('tmux', ['-S', `${box.root}/${shell}.sock`, '-f', '/dev/null', ...args]);
    const results = box.write(`${box.root}/${shell}.txt`, '');
    const record = `record() { local IFS='|'; echo "$*" >> ${results}; }`;
    box.write(`${box.root}/${shell}.rc`, `${setUp} eval "$(oct completion ${shell})"; ${record}; PS1='ready> '`);
    await tmux('new-session', '-d', '-c', box.workspace, command);
    t.teardown(() => tmux('kill-server'));
    await tmux('send-keys', `. ${box.root}/${shell}.rc`, 'Enter');

    const lines = () => fs.readFileSync(results, 'utf8').split('\n').slice(0, -1);
    for (const [index, [typed, expected]] of Object.entries(CASES).entries()) {
      await until(async () => (await tmux('capture-pane', '-p')).endsWith('ready>'));
      await tmux('send-keys', typed, 'Tab', 'C-a', 'record ', 'Enter');
      await until(() => lines().length > index, typed);
      t.equal(lines()[index]!.replace(/\/$/, ''), expected, typed);
    }
    t.notOk(fs.existsSync(`${box.workspace}/ran`), 'a name is never run');
  });
}
