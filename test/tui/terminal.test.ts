import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { needs } from '../support/needs.js';
import { composing, prepare } from './launch.js';

const MODES = '#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{mouse_sgr_flag} #{keypad_cursor_flag} #{keypad_flag}';

t.test('the terminal is left as it was found', needs('tmux'), async (t) => {
  const { sandbox, pane, start } = await prepare(t);
  const crash = sandbox.write('crash.cjs', "process.on('SIGUSR2', () => { throw new Error('Planted fault.'); });");
  await sandbox.status();
  const modes = await pane.format(MODES);

  const signal = (name: string) => async () => process.kill(await pane.programPid(), name);
  const endings: [how: string, end: () => Promise<unknown>, exitCode: number, says?: string][] = [
    ['Ctrl+D', () => pane.press('C-d'), 0],
    ['Ctrl+C twice', () => pane.press('C-c', 'C-c'), 0],
    ['/exit', () => pane.enter('/exit'), 0],
    ['SIGTERM', signal('SIGTERM'), 143],
    ['SIGINT', signal('SIGINT'), 130],
    ['a crash', signal('SIGUSR2'), 1, 'oct-tui: Planted fault.'],
  ];
  for (const [how, end, exitCode, says = ''] of endings) {
    await t.test(how, async (t) => {
      // cat shows the marks of a paste, if the terminal still sends them.
      const after = 'echo "exit $? $([ $was = $(stty -g) ] && echo same)"; head -n 1 | cat -v';
      await start(`clear; was=$(stty -g); NODE_OPTIONS='-r ${crash}' oct-tui; ${after}`);
      t.not(await pane.format(MODES), modes);
      await end();
      t.notMatch(await pane.shows(`exit ${exitCode} same`, says), 'connected');
      t.equal(await pane.format(MODES), modes);
      await pane.paste('pasted\n');
      await pane.shows(/^pasted\npasted\n.*[$#] *$/m);
    });
  }

  await t.test('a stop and fg', async (t) => {
    await start(`clear; NODE_OPTIONS='-r ${crash}' oct-tui`);
    await pane.type('a draft');
    await pane.press('C-z');
    await pane.shows('Stopped');
    t.equal(await pane.format(MODES), modes);
    await pane.tmux('resize-window', '-x', '70');
    await pane.enter('clear; fg');
    await pane.shows('❯ a draft', /^ ╭─{66}╮$/m);

    let draft = 'a draft';
    for (const name of ['SIGTSTP', 'SIGSTOP']) {
      await signal(name)();
      await pane.shows('Stopped');
      if (name === 'SIGTSTP') t.equal(await pane.format(MODES), modes);
      await pane.enter('clear; fg');
      await pane.type(name);
      await pane.shows(composing((draft += name)));
    }
  });

  await t.test('a crash prints the draft', async () => {
    await signal('SIGUSR2')();
    await pane.shows(/not sent:\na draft/, 'Planted fault.');
  });

  await t.test('leaving does not start a daemon that was stopped', async (t) => {
    const watch = "require('diagnostics_channel').subscribe('child_process', () => fs.writeFileSync('spawned', ''));";
    await start(
      `clear; NODE_OPTIONS='-r ${sandbox.write('watch.cjs', `const fs = require('fs'); ${watch}`)}' oct-tui; echo "exit $?"`,
    );
    await sandbox.stopDaemon();
    await pane.shows('The daemon is not running');
    await pane.enter('/quit');
    await pane.shows('exit 0');
    t.notOk(fs.existsSync(path.join(sandbox.workspace, 'spawned')));
  });

  await t.test('without a terminal it says what to use instead', async (t) => {
    t.match(await sandbox.run('oct-tui'), { code: 2, stderr: /needs a terminal.*oct-send/ });
  });
});
