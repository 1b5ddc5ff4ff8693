import fs from 'node:fs';
import t from 'tap';
import { needs } from '../support/needs.js';
import { seedMessages } from '../support/seed.js';
import { until } from '../support/wait.js';
import { composing, prepare } from './launch.js';

t.test('a conversation', needs('tmux'), async (t) => {
  const { sandbox, agent, pane, start } = await prepare(t);
  t.match(await start('oct-tui --name work --model opus'), 'work · claude · opus · ask', 'it makes a session');

  await t.test('a turn with progress, a steer and a streamed answer', async (t) => {
    await pane.enter('Why does it fail?');
    const turn = await agent.nextTurn();
    turn.fillContext(40).think('Private thoughts').say('It is the **pool**.').startTool('npm test');
    await pane.shows('▌ Why does it fail?', '○ It is the pool.', /Running npm test .*esc stops/);
    await pane.enter('Try twice');
    t.equal((await until(() => turn.steers[0])).text, 'Try twice');
    t.notMatch(await pane.shows('Waiting for the agent to read it'), 'its own turn');
    turn.endTool('Tool output').stream('The pool is ');
    await pane.shows('○ The pool is', 'esc stops');
    turn.finish('The pool is closed.');
    await pane.shows('● The pool is closed.', '40% context');
    const screen = await pane.hides('esc stops');
    t.equal(screen.split('The pool is').length, 2, 'the answer shows once');
    t.notMatch(screen, /Private thoughts|Tool output/);
  });

  await t.test('an approval and a question', async (t) => {
    await pane.enter('Clean up');
    const turn = await agent.nextTurn();
    const denied = turn.askPermission({ command: 'rm -r build \x1b]0;$(hidden)\x07' });
    await pane.shows('Approval needed', '$ rm -r build \\u{1b}]0;$(hidden)\\u{7}');
    await pane.press('Enter');
    await pane.tmux('resize-window', '-y', '9');
    t.match(await pane.shows(/Approval needed.*\n.*\n.*rm -r build.*\n ╰/), 'Type y', 'a low window shows the command');
    await pane.tmux('resize-window', '-y', '30');
    await pane.enter('n');
    t.equal((await denied).behavior, 'deny', 'a stray Enter allowed nothing');
    await pane.shows('Denied');

    const allowed = turn.askPermission({ command: `${'echo step\n'.repeat(40)}echo last` });
    await pane.shows('more lines · ctrl+o shows all');
    await pane.press('C-o', 'End');
    await pane.shows('echo last');
    await pane.press('C-c', 'Down', 'Enter');
    t.equal((await allowed).behavior, 'allow');

    const options = [{ label: 'Postgres' }, { label: 'SQLite' }];
    const answered = turn.askPermission({ questions: [{ question: 'Which store?', options }] }, 'AskUserQuestion');
    await pane.shows('Which store?', '2  SQLite');
    await pane.enter('2');
    t.same((await answered).updatedInput?.answers, { 'Which store?': 'SQLite' });

    await pane.shows('esc stops');
    await pane.press('Escape');
    await pane.shows('■ Stopped');
  });

  await t.test('a draft that a question interrupts is no answer to it', async (t) => {
    await pane.enter('Migrate');
    const turn = await agent.nextTurn();
    await pane.enter('/permissions ask');
    await pane.shows('from the next turn on');
    await pane.tmux('send-keys', '-l', 'deny');
    await pane.shows(/│.* deny /);
    const answered = turn.askPermission(
      { questions: [{ question: 'Drop it?', options: [{ label: 'deny' }] }] },
      'AskUserQuestion',
    );
    await pane.shows('Drop it?', 'send your draft');
    await pane.press('Enter');
    await pane.shows('once you have answered');
    await pane.enter('Keep it');
    t.same((await answered).updatedInput?.answers, { 'Drop it?': 'Keep it' });
    turn.finish('Kept.');
    (await agent.nextTurn()).finish('The README too.');
    await pane.shows('The README too.');
  });

  await t.test('escape codes and tags in what the agent says are only text', async (t) => {
    const title = await pane.format('#{pane_title}');
    await pane.enter('Say it');
    const hostile =
      '\x1b[2J\x1b]0;owned\x07\x1b]52;c;eA==\x07\x1b[?1049l\x9b31m{bold}a{/bold} {red-fg}b&#27;[1m\x0e\x08 end';
    const turn = (await agent.nextTurn()).stream(hostile).startTool(hostile);
    await pane.shows('Running');
    turn.endTool().finish(hostile);
    t.match(await pane.shows(/● .*\{bold\}a\{\/bold\} \{red-fg\}b.* end/), '▌ Say it');
    t.equal(await pane.format('#{pane_title} #{alternate_on} #{buffer_size}'), `${title} 1`);
  });

  await t.test('a paste of several paragraphs is one edit and one message', async (t) => {
    const text = 'One\n\nTwo 漢字\n\nThree 😀\n\n\tFour\n\n/clear';
    await pane.paste(text);
    const screen = await pane.shows(composing('One'), '│   /clear');
    t.match(screen, /│ {3}Two 漢字 {75}│\n.*\n │ {3}Three 😀 {75}│/, 'wide characters leave the border in place');
    await pane.press('Enter');
    const turn = await agent.nextTurn();
    t.equal(turn.text, text);
    turn.finish('Read.');
    await pane.shows('● Read.');
  });

  await t.test('a compaction leaves a divider, and its summary is a key away', async (t) => {
    await pane.enter('/comp');
    const turn = await agent.nextTurn();
    await pane.shows('Compacting the context');
    turn.compact('The pool was at fault.').finish();
    t.notMatch(await pane.shows(/── Context compacted from 150k to 9k tokens.* ──/), 'at fault');
    await pane.press('C-o');
    await pane.shows('┆ The pool was at fault.');
  });

  await t.test('recall finds what was compacted away', async (t) => {
    await pane.enter('/recall "tool out"');
    t.match(await pane.shows('Bash output', 'Tool output'), 'compacted');
    await pane.press('Enter');
    await pane.shows(/▌ +Tool output/, 'It is the **pool**.');
    await pane.press('C-c', 'C-u');
    await pane.type('absent-word');
    await pane.shows('Nothing matches.');
    await pane.press('Escape');
    await pane.shows('● connected');
  });

  await t.test('a resize wraps everything afresh', async (t) => {
    await pane.type('a draft that is wider than forty columns');
    await pane.tmux('resize-window', '-x', '40', '-y', '12');
    await pane.shows(composing('a draft that is wider than'), '│   forty columns', /^ ╭─{36}╮$/m, 'connected');
    await pane.tmux('resize-window', '-x', '3', '-y', '2');
    await pane.hides('connected');
    await pane.tmux('resize-window', '-x', '90', '-y', '30');
    t.match(await pane.shows(composing('a draft that is wider than forty columns'), /^ ╭─{86}╮$/m), '● Read.');
  });

  await t.test('after a crash the daemon comes back, and after a stop only when it is needed', async (t) => {
    const { pid } = await sandbox.status();
    await sandbox.stopDaemon('SIGKILL');
    await until(async () => (await sandbox.run('octd', ['status'])).code === 0, 'oct-tui to start the daemon');
    t.not((await sandbox.status()).pid, pid);
    await sandbox.output('oct-send', ['--no-wait', 'From cron']);
    (await agent.nextTurn()).finish('Back again.');
    await pane.shows('▌ From cron', '● Back again.', '● connected');

    await sandbox.stopDaemon();
    await pane.shows('○ reconnecting', 'The daemon is not running');
    await pane.press('Enter');
    const turn = await agent.nextTurn();
    t.equal(turn.text, 'a draft that is wider than forty columns');
    turn.finish('Got it.');
    t.equal((await pane.shows('● Got it.')).split('a draft that').length, 2, 'the message shows once');
  });

  await t.test('a copy, help, and a clear', async (t) => {
    await pane.enter('/copy');
    await pane.shows('copy the last reply');
    t.equal(await pane.tmux('show-buffer'), 'Got it.');
    await pane.press('F1', 'End');
    await pane.shows('Help', '/handoff [engine]');
    await pane.press('C-c');
    await pane.enter('/clear');
    await pane.shows('Clear this session?');
    await pane.press('Up', 'Enter');
    t.notMatch(await pane.shows('This chat was cleared.'), 'Got it.');
  });
});

t.test('history and sessions', needs('tmux'), async (t) => {
  const { sandbox, agent, pane, start } = await prepare(t);
  await seedMessages(sandbox, await sandbox.newSession({ name: 'long' }), 1200);
  await start();

  await t.test('scroll-back pages through all history, and stays put while the agent writes', async (t) => {
    await pane.shows('Message 1200');
    await pane.press('PageUp');
    await pane.shows('Message 1180', 'to the latest');
    await pane.type('\x1b[<64;1;1M'.repeat(10));
    await pane.shows('Message 1165');
    await pane.press('C-Home');
    await pane.shows(/oct · claude in/, /▌ Message 1 /);
    await pane.press(...Array<string>(10).fill('PageDown'));
    const top = (await pane.shows('Message 120\n')).split('\n').slice(0, 20);
    await sandbox.output('oct-send', ['--no-wait', 'News']);
    const turn = (await agent.nextTurn()).say('Meanwhile.').startTool('make');
    t.same((await pane.shows('Running make')).split('\n').slice(0, 20), top);
    turn.endTool().finish('Made.');
    await pane.press('C-End');
    await pane.shows('● Made.');
  });

  await t.test('the switcher makes, adopts and opens sessions, and each keeps its draft', async (t) => {
    const id = '5e3c1a40-0000-4000-8000-000000000001';
    const record = {
      type: 'user',
      uuid: id,
      sessionId: id,
      cwd: sandbox.workspace,
      timestamp: new Date().toISOString(),
      message: { role: 'user', content: 'Tune the importer' },
    };
    sandbox.write(
      `${sandbox.home}/.claude/projects/${sandbox.workspace.replace(/[^a-z0-9]/gi, '-')}/${id}.jsonl`,
      `${JSON.stringify(record)}\n`,
    );
    await pane.type('kept');
    await pane.press('C-s');
    await pane.shows('From a terminal', 'Tune the importer');
    await pane.enter('importer');
    t.notMatch(await pane.shows('▌ Tune the importer'), 'kept');

    await pane.press('C-s');
    await pane.enter('fresh');
    await pane.shows('fresh · claude');
    await pane.enter('/permissions edits');
    await pane.shows('fresh · claude · default model · edits');

    await pane.press('C-s');
    await pane.enter('long');
    await pane.shows('● Made.', composing('kept'));
  });

  await t.test('the editor gets the draft and the terminal', async (t) => {
    sandbox.script('vi', 'printf "Add: "; read more; printf " %s\\r\\n" "$more" >>"$1"');
    await pane.press('C-g');
    await pane.shows('Add:');
    await pane.enter('and edited');
    await pane.shows(composing('kept and edited'));
    t.same(
      fs.readdirSync(sandbox.env.TMPDIR!).filter((name) => name.startsWith('oct-')),
      [],
    );
  });

  await t.test('a refused message is kept, and printed on leaving with the drafts', async (t) => {
    await pane.press('C-s');
    await pane.enter('fresh');
    await pane.shows('fresh · claude');
    await sandbox.output('oct-session', ['rm', '-s', 'fresh']);
    await pane.shows('This session was removed.');
    await pane.enter('Too late');
    await pane.shows('▌ Too late', 'Not sent:');
    await pane.press('C-d');
    t.match(await pane.shows(/not sent:\nkept/), /not sent:\nToo late\n.*not sent:\nkept and edited/);
  });

  await t.test("the switcher's choice outlasts a removal, and a new session a workspace that is gone", async (t) => {
    const cwd = sandbox.mkdir('worktree');
    for (const name of ['third', 'second', 'top']) await sandbox.newSession({ name, cwd });
    fs.rmdirSync(cwd);
    await start('oct-tui -s third');
    await pane.press('C-s');
    await pane.shows('second');
    await pane.press('Down');
    await pane.shows('❯ second');
    await sandbox.output('oct-session', ['rm', 'top']);
    await pane.hides(/\btop /);
    await pane.press('Enter');
    await pane.shows('second · claude');
    await pane.enter('/new afresh');
    await pane.shows('afresh · claude');
    t.equal((await sandbox.records('oct-session', ['show', 'afresh']))[0].cwd, sandbox.workspace);
  });
});
