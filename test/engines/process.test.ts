import path from 'node:path';
import t, { type Test } from 'tap';
import { VENDORS, type Vendor } from '../../lib/protocol/sessions.js';
import { Sandbox } from '../support/sandbox.js';
import { isAlive } from '../support/wait.js';
import { drive, only } from './drive.js';
import { pidsIn, survivors } from './processes.js';

/** A shell script in the place of a vendor's CLI. */
const standIn = (t: Test, protocol: Vendor, script: string, cwd = t.testdir()) =>
  drive(t, { config: { protocol, args: ['-c', script, 'sh'] }, executable: '/bin/sh', cwd });

/** Leaves a process that has no parent, a session of its own and no ear for SIGTERM. */
const STRAY = `'${process.execPath}' -e "require('child_process').spawn('sh', ['-c', 'trap \\"\\" TERM; echo \\$\\$ >> pids; exec sleep 300'], { detached: true, stdio: 'ignore' }).unref()"`;

for (const vendor of VENDORS) {
  await t.test(`${vendor}: a process that does not do its part fails the turn`, async (t) => {
    const missing = drive(t, { config: { protocol: vendor }, executable: `/no/${vendor}` });
    t.match(await missing.turn('Hi'), { state: 'failed', error: `/no/${vendor} was not found` });
    t.same(missing.events.at(-1), { type: 'exited' });
    const refusing = standIn(t, vendor, 'echo "unknown option" >&2; exit 2');
    t.match(await refusing.turn('Hi'), { state: 'failed', error: 'exited with status 2: unknown option' });

    const leaving = standIn(t, vendor, `read request; echo '{"id":1,"result":{}}'`);
    leaving.engine.compact(undefined);
    t.match((await leaving.next('turn_ended')).outcome, { state: 'failed', error: 'exited before it had finished' });
  });
}

await t.test('records are found among noise, at any size, and with no last newline', async (t) => {
  const text = 'a\u2028é'.repeat(2_000_000);
  const reply = JSON.stringify({ type: 'assistant', message: { content: [{ type: 'text', text }] } });
  const output = `Update available!\r\nnull\n\n[1]\n{"type":\n${reply}\r\n{"type":"result","subtype":"success"}`;
  const { state, texts } = await standIn(t, 'claude', 'cat output', t.testdir({ output })).turn('Hi');
  t.equal(state, 'done');
  t.ok(texts.length === 1 && texts[0] === text);
});

await t.test('what a killed vendor had started ends with it', async (t) => {
  const cwd = t.testdir();
  const { engine, next, events } = standIn(t, 'claude', `echo $$ > pids; ${STRAY}; sleep 300`, cwd);
  engine.send({ id: 'a', text: 'Hi' });
  const pids = await pidsIn(path.join(cwd, 'pids'), 2);
  process.kill(pids[0]!, 'SIGKILL');
  t.match((await next('turn_ended')).outcome, { state: 'failed', error: 'killed by SIGKILL' });
  t.same(pids.filter(isAlive), []);
  await engine.close();
  t.equal(only(events, 'exited').length, 1);
});

await t.test('nothing of an engine outlives a killed daemon', async (t) => {
  const script = `echo $$ > pids; ${STRAY}; env -i sleep 300 & echo $! >> pids; wait`;
  const box = new Sandbox(t, { engines: { echo: { protocol: 'command', command: '/bin/sh', args: ['-c', script] } } });
  await box.output('oct-send', ['--no-wait', 'Hi']);
  const pids = await pidsIn(path.join(box.workspace, 'pids'), 3);
  await box.stopDaemon('SIGKILL');
  t.same(await survivors(pids), []);
});
