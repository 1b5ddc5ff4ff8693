import fs from 'node:fs';
import t from 'tap';
import { claude, lines } from '../recall/desk.js';
import { WatchedSession } from '../support/chat.js';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { TerminalConversation } from '../support/transcript.js';

t.test('a handoff and a change of engine tell the next engine of a failed command', async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.output('oct-secret', ['set', 'TOKEN'], { input: 'hunter2-secret' });
  const { id, file } = new TerminalConversation(sandbox).exchange('Fix the linter.', 'I could not.');
  // It is dated before its call, as when the clock steps back.
  const output = claude.output('a', 'Error: rule hunter2-secret is unknown', { failed: true });
  fs.appendFileSync(file, lines(claude.call('a', { command: 'make lint' }), output));
  const session = await sandbox.output('oct-session', ['adopt', id]);
  const successor = await sandbox.output('oct-session', ['handoff', session, '--engine', 'echo']);
  await sandbox.output('oct-session', ['set', session, '--engine', 'echo']);

  for (const next of [successor, session]) {
    // The engine `echo` answers with its prompt.
    const prompt = await sandbox.output('oct-send', ['-s', next, 'Go on.']);
    t.match(prompt, 'make lint => Error: rule [REDACTED] is unknown');
    t.match(prompt, 'Fix the linter.');
  }
});

t.test('the digest in a catch-up leaves out work from before a clear', async (t) => {
  const sandbox = new Sandbox(t);
  new StandIn(sandbox).onTurn = (turn) => {
    const call = { type: 'tool_use', id: turn.text, name: 'Bash', input: { command: `make ${turn.text}` } };
    const output = { type: 'tool_result', tool_use_id: turn.text, content: 'Error: no such target', is_error: true };
    turn.process.save({ type: 'assistant', message: { role: 'assistant', content: [call] } });
    turn.process.save({ type: 'user', message: { role: 'user', content: [output] } });
    turn.finish('It failed.');
  };
  const session = await WatchedSession.create(sandbox);
  await session.say('forgotten');
  await session.request('session.clear');
  await session.say('remembered');
  await session.request('session.set', { engine: 'echo' });
  const prompt = await sandbox.output('oct-send', ['-s', session.id, 'Go on.']);
  t.match(prompt, 'make remembered => Error: no such target');
  t.notMatch(prompt, 'forgotten');
});
