import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import t from 'tap';
import { composeNote } from '../../lib/agent/note.js';
import { Sandbox } from '../support/sandbox.js';
import { until } from '../support/wait.js';
import { claudeConversation, codexConversation, codexMessage, rolloutLine } from './transcripts.js';

const PLAIN = composeNote([]);

/** The note, or undefined if the hook was silent. Anything else that a vendor could see is an error. */
async function noteFor(box: Sandbox, input: object | string, args: string[] = [], env = {}) {
  const text = typeof input === 'string' ? input : JSON.stringify(input);
  const { code, stdout, stderr } = await box.run('oct-hook', args, { input: text, env });
  if (code !== 0 || stderr !== '') throw new Error(`oct-hook exited ${code}: ${stderr}`);
  if (stdout === '') return undefined;
  const { hookEventName, additionalContext } = JSON.parse(stdout).hookSpecificOutput;
  return hookEventName === 'SessionStart' && additionalContext;
}

await t.test('it gives the note whatever state oct is in, and starts no daemon', async (t) => {
  const box = new Sandbox(t);
  const compacted = { source: 'compact', session_id: 'unknown' };
  t.equal(await noteFor(box, compacted), PLAIN);
  t.same(fs.readdirSync(box.octHome), ['config.json']);
  t.equal(await noteFor(box, compacted, [], { OCT_HOME: box.write('a-file', '') }), PLAIN);
  for (const input of ['', 'null', '{"source":', { source: 'startup' }, { source: 'resume', transcript_path: 7 }]) {
    t.equal(await noteFor(box, input), undefined, JSON.stringify(input));
  }

  const stalled = net.createServer((socket) => socket.resume()).listen(path.join(box.octHome, 'oct.sock'));
  box.write(path.join(box.octHome, 'token'), 'key');
  const [note, neverFed] = await Promise.all([noteFor(box, compacted), box.start('oct-hook').done]);
  stalled.close();
  t.equal(note, PLAIN, 'a daemon that does not answer');
  t.match(neverFed, { code: 0, stdout: /^$/ }, 'input that never ends');
});

await t.test("a session's pins ride along, in exactly one of the two hooks", async (t) => {
  const box = new Sandbox(t);
  const { id, file } = claudeConversation(box, 'Begin.');
  const owner = await box.connect();
  const { id: session } = await owner.request('session.adopt', { conversation: id, env: box.env });
  await owner.request('session.pin', { session, text: 'Never force-push.' });
  const pinned = composeNote(['Never force-push.']);
  const input = { source: 'compact', session_id: id, transcript_path: file };
  // On a loaded machine the hook may rightly give up on the pins.
  await t.resolves(until(async () => (await noteFor(box, input)) === pinned));
  t.equal(await noteFor(box, { ...input, session_id: claudeConversation(box, 'Other.').id }), PLAIN);

  const keyed = { OCT_KEY: (await owner.request('session.key', { session })).key };
  await t.resolves(until(async () => (await noteFor(box, { source: 'compact' }, [], keyed)) === pinned));
  const env = { ...keyed, OCT_ENGINE_PROCESS: 'mark' };
  t.equal(await noteFor(box, input, [], env), undefined);
  t.equal(await noteFor(box, { source: 'compact' }, ['--own'], env), pinned);

  const other = claudeConversation(box, 'In a tmux that the agent started.');
  const inherited = { source: 'compact', session_id: other.id };
  t.equal(await noteFor(box, inherited, [], env), PLAIN, 'a conversation that only inherited the variables');
  t.equal(await noteFor(box, inherited, [], { ...env, OCT_KEY: 'revoked' }), PLAIN);
  await noteFor(box, inherited, ['--keep'], env);
  t.ok((await box.records('oct-archive', ['list'])).some((kept) => kept.id === other.id));
});

await t.test('in Codex a note is owed only if none follows the last compaction', async (t) => {
  const box = new Sandbox(t);
  const { id, file } = codexConversation(box, 'Begin.');
  const due = async (source: string) =>
    (await noteFor(box, { source, session_id: id, transcript_path: file })) === PLAIN;
  const compaction = rolloutLine('compacted', { message: 'So far.' });
  t.notOk(await due('resume'), 'never compacted');
  fs.appendFileSync(file, compaction + compaction);
  t.same([await due('compact'), await due('resume')], [true, true]);
  fs.appendFileSync(file, codexMessage('user', PLAIN + codexMessage('developer', PLAIN)));
  t.ok(await due('compact'), 'a quoted note is none');

  const note = codexMessage('developer', PLAIN);
  // The note's mark lies across two of the chunks in which the file is read.
  fs.appendFileSync(file, note + ' '.repeat(1024 * 1024 - (note.length - note.indexOf('input_text'))));
  t.same([await due('compact'), await due('resume')], [false, false]);
  fs.appendFileSync(file, compaction + codexMessage('user', 'x'.repeat(3_000_000)));
  t.ok(await due('resume'));
});
