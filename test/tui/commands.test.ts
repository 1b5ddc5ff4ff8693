import t from 'tap';
import { needs } from '../support/needs.js';
import { isAlive } from '../support/wait.js';
import { prepare } from './launch.js';

t.test('slash commands in the terminal chat', needs('tmux'), async (t) => {
  const { sandbox, agent, pane, start } = await prepare(t);
  const reachOfWork = async () => (await sandbox.records('oct-session', ['show', 'work']))[0].recall;
  await start('oct-tui --name work');

  await t.test('/processes lists a program that the agent left running, and ends it only when told to', async (t) => {
    await pane.enter('/processes');
    await pane.shows('The agent has left no program running.');
    await pane.enter('Serve');
    const turn = await agent.nextTurn();
    const server = sandbox.start('sleep', ['987'], { env: turn.process.env });
    turn.finish('Serving.');
    await pane.shows('● Serving.');

    await pane.enter('/processes');
    await pane.shows(`• sleep 987 (pid ${server.child.pid})`, '❯ Cancel');
    await pane.press('Enter');
    await pane.shows('● connected');
    t.ok(isAlive(server.child.pid!), 'Enter alone cancels');

    await pane.enter('/processes');
    await pane.shows('❯ Cancel');
    await pane.press('Up', 'Enter');
    await pane.shows('Ended the programs');
    t.match((await server.done).signal, /^SIG/);
  });

  await t.test('/reach shows and sets what the agent may search, and refuses any other value', async (t) => {
    await pane.enter('/reach');
    await pane.shows("The session's recall: session");
    await pane.enter('/reach project');
    await pane.shows("The session's recall: project");
    t.equal(await reachOfWork(), 'project');
    await pane.enter('/reach everywhere');
    await pane.shows(/✗ .*recall/);
    t.equal(await reachOfWork(), 'project');
  });

  await t.test('/handoff asks whether to share recall, and opens the new session', async (t) => {
    const engines = async () =>
      (await sandbox.records('oct-session', ['ls'])).map(({ engine }): string => engine).sort();
    await pane.enter('/handoff echo');
    await pane.shows('Hand off to a new echo session?', '❯ Hand off', 'Hand off and share recall');
    t.same(await engines(), ['claude'], 'nothing happens before the answer');
    await pane.press('Enter');
    await pane.shows('Handed off to a new echo session.', / · echo · /);
    t.same(await engines(), ['claude', 'echo']);

    await pane.enter('/handoff claude --share-recall');
    await pane.shows('Handed off to a new claude session, which may search the old one.', / · claude · /);
    t.same(await engines(), ['claude', 'claude', 'echo']);
  });
});
