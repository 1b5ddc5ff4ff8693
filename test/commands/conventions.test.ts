import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { LIMITS } from '../../lib/protocol/limits.js';
import { needs } from '../support/needs.js';
import { parseLines, Sandbox } from '../support/sandbox.js';
import { seedMessages } from '../support/seed.js';
import { TerminalConversation } from '../support/transcript.js';
import { isAlive, until } from '../support/wait.js';

const sandbox = new Sandbox(t, { engines: { slow: { protocol: 'command', command: 'slow' } } });
const send = (args: string[], options = {}) => sandbox.run('oct-send', ['--new', ...args], options);

t.test('text is taken literally, from words, stdin or both', async (t) => {
  t.match(await send(['1e3', '0x10', '--', '--a.b', '-5']), { code: 0, stdout: /^1e3 0x10 --a\.b -5\n$/ });
  t.match(await send(['Review this', '-'], { input: '\ufeffa\nb\n' }), { stdout: /^Review this\n\na\nb\n$/ });
  t.match(await send([], { input: 'only stdin' }), { stdout: /^only stdin\n$/ });
  t.match(await sandbox.start('oct-send', ['--new', 'stdin stays open']).done, { code: 0 });
  t.match(await send(['a\x1b[31mb\x1b]0;title\x07c\x9bd']), { stdout: /^abcd\n$/ });
});

t.test('bad usage is one sentence and exit 2, and makes no session', async (t) => {
  const count = async () => (await sandbox.records('oct-session', ['ls'])).length;
  const before = await count();
  for (const [command, args, cause, input] of [
    ['oct-send', ['--new', '--nope'], 'no option --nope'],
    ['oct-send', ['--new', ' '], 'is empty'],
    ['oct-send', ['--new'], 'at most 2097152 bytes', 'x'.repeat(LIMITS.messageBytes + 1)],
    ['oct-send', ['--new'], 'not UTF-8', Buffer.from('hi', 'utf16le')],
    ['oct-send', ['--new', '--timeout', 'soon', 'hi'], '--timeout takes a duration'],
    ['oct-send', ['--new', '--engine', 'nope', 'hi'], 'no engine "nope"'],
    ['oct-send', ['--new', '--secret', 'NOPE', 'hi'], 'No secret is called NOPE'],
    ['oct-send', ['--permissions', 'read-only', 'hi'], 'has another --permissions'],
    ['oct-send', ['-s', 'one', '--create', '--name', 'other', 'hi'], 'drop --name'],
    ['oct-tail', ['-n', '1.5'], '--lines takes a whole number'],
    ['oct-tail', ['-s'], 'Not enough arguments'],
    ['oct-session', ['new', '--cwd', 'missing'], 'no directory'],
    ['oct-session', ['frobnicate'], 'no verb "frobnicate"'],
    ['oct-session', ['rm'], 'never chooses'],
    ['oct-session', ['clear'], 'never chooses'],
    ['oct-secret', ['set', 'NAME', 'value'], 'Give one NAME'],
    ['oct-compact', ['-'], 'Line 1 of stdin', '{"id":'],
  ] as const) {
    const { code, stdout, stderr } = await sandbox.run(command, [...args], { input });
    t.same([code, stdout], [2, ''], args.join(' '));
    t.match(stderr, new RegExp(`^(Using .*\n)?${command}: .*${cause}.*\n$`));
  }
  t.equal(await count(), before);
});

t.test('a session is named by id, prefix or name, or else chosen', async (t) => {
  const project = sandbox.mkdir('projét');
  sandbox.mkdir('projét/.git');
  const inner = sandbox.mkdir('projét/src');
  const shown = async (args: string[], env = {}, cwd = inner) =>
    (await sandbox.records('oct-session', ['show', ...args], { env, cwd }))[0].id;
  t.match(await sandbox.run('oct-tail', [], { cwd: inner }), { code: 4 });

  const older = await sandbox.output('oct-session', ['new', '--name', 'café'], { cwd: project });
  const newer = await sandbox.output('oct-session', ['new'], { cwd: project });
  t.match(await sandbox.run('oct-tail', [], { cwd: inner }), { code: 0, stderr: `Using session ${newer}` });
  t.same(
    [
      await shown(['-s', older.slice(0, 7)]),
      await shown(['-s', 'cafe\u0301']),
      await shown([], { OCT_SESSION: older }),
    ],
    [older, older, older],
  );
  t.match(await sandbox.run('oct-session', ['new', '--name', 'café']), { code: 2, stderr: /already called/ });
  t.match(await sandbox.run('oct-session', ['-s', 'nobody', 'show']), { code: 4 });

  const inside = new TerminalConversation(sandbox, { cwd: '/elsewhere' }).exchange('a', 'b');
  t.equal(await shown([], { CLAUDE_CODE_SESSION_ID: inside.id }), inside.id);
  const here = new TerminalConversation(sandbox, { cwd: inner }).exchange('a', 'b');
  t.equal(await shown([]), here.id);
  t.match(await sandbox.run('oct-send', ['hi'], { cwd: inner }), { code: 0, stderr: `Using session ${newer}` });
});

t.test('--create and --id make a cron job safe to repeat', async (t) => {
  const job = ['-s', 'nightly', '--create', '--engine', 'echo', '--id', '2027-01-02', 'Report.'];
  const answers = await Promise.all([1, 2, 3].map(() => sandbox.output('oct-send', job)));
  t.same(answers, ['Report.', 'Report.', 'Report.']);
  t.equal((await sandbox.records('oct-session', ['export', 'nightly'])).length, 2);

  fs.symlinkSync(sandbox.workspace, path.join(sandbox.root, 'link'));
  const withFile = ['-s', 'nightly', '--create', '--cwd', '../link', '--id', 'file', '-a', sandbox.write('a.txt', 'a')];
  t.equal(await sandbox.output('oct-send', withFile), await sandbox.output('oct-send', withFile));

  const [{ id }] = await sandbox.records('oct-session', ['show', 'nightly']);
  t.match(await sandbox.run('oct-send', ['-s', id.slice(0, 6), '--create', 'hi']), { code: 0, stderr: /^Made/ });
  await sandbox.output('oct-session', ['clear', 'nightly']);
  t.match(await sandbox.run('oct-send', job), { code: 1, stderr: /has been cleared/ });
});

t.test('--timeout and Ctrl+C stop the turn and its process', async (t) => {
  const pidFile = path.join(sandbox.root, 'pid');
  sandbox.script('slow', `echo $$ > '${pidFile}'; exec sleep 600`);
  const session = await sandbox.newSession({ engine: 'slow' });
  const first = sandbox.start('oct-send', ['-s', session, 'First.']);
  const pid = await until(() => fs.existsSync(pidFile) && Number(fs.readFileSync(pidFile, 'utf8')));

  t.match(await sandbox.run('oct-send', ['-s', session, '--timeout', '50ms', 'Queued.']), { code: 3 });
  t.ok(isAlive(pid), "a queued message's time-out leaves the running turn alone");
  first.child.kill('SIGINT');
  t.match(await first.done, { code: 130 });
  await until(() => !isAlive(pid));
  t.equal((await sandbox.records('oct-session', ['show', session]))[0].state, 'idle');
});

t.test('oct-tail pages, ends quietly on a closed pipe, and follows across a restart', async (t) => {
  const session = await sandbox.newSession({ name: 'long' });
  await seedMessages(sandbox, session, 5000);
  const texts = async (...args: string[]) =>
    (await sandbox.records('oct-tail', ['-s', 'long', ...args])).map(({ text }) => text);
  t.equal((await texts()).length, 20);
  t.same(await texts('-n', '2'), ['Message 4999', 'Message 5000']);
  t.same(await texts('-n', '0'), []);
  t.equal((await texts('-n', '2500'))[0], 'Message 2501');
  t.equal((await texts('--since', '0')).length, 5000);
  t.match(await sandbox.run('bash', ['-o', 'pipefail', '-c', 'oct-tail -s long -n 5000 | head -1']), {
    code: 0,
    stderr: /^$/,
  });

  const one = sandbox.start('oct-tail', ['-s', 'long', '-f', '-n', '1', '--json']);
  await until(() => one.stdout);
  const all = sandbox.start('oct-tail', ['--all', '-f', '--since', String(parseLines(one.stdout)[0].seq - 1)]);
  await until(() => all.stdout);
  await sandbox.stopDaemon('SIGKILL');
  await sandbox.output('oct-session', ['clear', 'long']);
  await sandbox.output('oct-send', ['-s', 'long', 'Afterwards.']);
  await until(() => one.stdout.includes('"done"') && /\[long\] agent +Afterwards/.test(all.stdout));
  t.same(
    parseLines(one.stdout).flatMap(({ text }) => text ?? []),
    ['Message 5000', 'Afterwards.', 'Afterwards.'],
  );
  await sandbox.output('oct-session', ['rm', 'long']);
  t.match(await one.done, { code: 0, stderr: /removed/ });
  all.child.kill();
});

t.test('a slow reader gets all of a long output', async (t) => {
  const text = 'A long line.\n'.repeat(25_000);
  await sandbox.output('oct-send', ['--new', '--name', 'wordy'], { input: text });
  const terminal = new TerminalConversation(sandbox, { cwd: '/wordy' });
  for (let turn = 0; turn < 5; turn++) terminal.exchange(text, text);
  const nonBlocking = `perl -MFcntl -e 'fcntl(STDOUT, F_SETFL, O_NONBLOCK); exec @ARGV'`;
  for (const command of [
    'oct-session export wordy',
    'oct-session export wordy --json',
    'oct-tail -s wordy',
    'oct-tail -s wordy --json',
    `oct-recall -s ${terminal.id} --max-chars 20000 --json line`,
  ]) {
    await sandbox.output('sh', ['-c', `${command} > whole`]);
    for (const prefix of ['', nonBlocking]) {
      const compared = await sandbox.run('bash', [
        '-o',
        'pipefail',
        '-c',
        `${prefix} ${command} | dd bs=16 | cmp - whole`,
      ]);
      t.equal(compared.code, 0, `${command}, into a pipe that ${prefix ? 'does not block' : 'blocks'}`);
    }
  }
});

t.test('a notice follows the results in a slow pipe that takes both streams', async (t) => {
  const search = 'oct-recall --cwd /wordy --max-chars 20000 --limit 9 --json line';
  await sandbox.output('sh', ['-c', `${search} > whole 2>&1`]);
  t.match(fs.readFileSync(path.join(sandbox.workspace, 'whole'), 'utf8').slice(-200), /\nThere are more[^\n]*\n$/);
  t.equal((await sandbox.run('sh', ['-c', `${search} 2>&1 | dd bs=16 | cmp - whole`])).code, 0);
});

t.test('a reader that stalls does not hold up an export, or a command at an address', async (t) => {
  const { url } = await sandbox.status();
  // A process answers the daemon's pings, and this signal, only while its event loop is not blocked.
  const probe = sandbox.write('probe.cjs', `process.on('SIGUSR2', () => process.emitWarning('turning'));`);
  for (const [command, args, env] of [
    ['oct-session', ['export'], {}],
    ['oct-tail', [], { OCT_URL: url, OCT_KEY: sandbox.ownerKey }],
  ] as const) {
    const stalled = sandbox.start(command, [...args, '-s', 'wordy', '--json'], {
      env: { ...env, NODE_OPTIONS: `--require ${probe}` },
    });
    await once(stalled.child.stdout, 'data');
    stalled.child.stdout.pause();
    stalled.child.kill('SIGUSR2');
    await until(() => stalled.stderr.includes('turning'));
    stalled.child.stdout.resume();
    t.match(await stalled.done, { code: 0 }, command);
  }
});

t.test('a closed pipe neither cuts work short nor hides a failure', async (t) => {
  const names = ['first', 'second', 'third'];
  for (const name of names) for (const text of names) await sandbox.output('oct-send', ['-s', name, '--create', text]);
  const unread = sandbox.start('oct-compact', ['-']);
  unread.child.stdout.destroy();
  unread.child.stdin.end([...names, 'nobody'].join('\n'));
  t.match(await unread.done, { code: 4, stderr: /^oct-compact: nobody: [^\n]*\n$/ });
  t.has((await sandbox.records('oct-session', ['export', 'third'])).at(-1), { type: 'compaction', state: 'done' });

  const follower = sandbox.start('oct-tail', ['-s', 'first', '-f']);
  follower.child.stdout.destroy();
  t.match(await follower.done, { code: 0, stderr: /^$/ });
});

t.test('output that cannot be written is a failure', async (t) => {
  await sandbox.output('oct-send', ['--new', '--name', 'unsaved', 'Keep this.']);
  // A limit on file size fails a write as a full disk does.
  const limited = (command: string) => sandbox.run('sh', ['-c', `ulimit -f 0; exec ${command}`]);
  for (const command of [
    'oct --version',
    'oct-session export -s unsaved',
    'oct-session export -s unsaved --json',
    'oct-send -s unsaved Again.',
  ]) {
    t.match(await limited(`${command} > out`), { code: 1, stderr: /^oct[\w-]*: EFBIG[^\n]*\n$/ }, command);
    t.match(await limited(`${command} > out 2>&1`), { code: 1 }, 'also where that cannot be said');
  }
  t.match(await limited('oct-tail -s unsaved -f > out'), { code: 1 }, 'and one that follows gives up');
  if (fs.existsSync('/dev/full')) t.match(await limited('oct-tail -s unsaved > /dev/full'), { code: 1 });
});

t.test('--url reaches the daemon from a machine with no home of its own', async (t) => {
  const { url } = await sandbox.status();
  const session = await sandbox.newSession();
  const env = { HOME: sandbox.mkdir('elsewhere'), OCT_URL: url, OCT_KEY: sandbox.ownerKey };
  t.equal(await sandbox.output('oct-send', ['-s', session, 'From afar.'], { env }), 'From afar.');
  t.notOk(fs.existsSync(path.join(env.HOME, '.oct')));
  t.match(await sandbox.run('oct-tail', ['--url', url, '-s', session]), { code: 5, stderr: /needs a key/ });

  const scoped = { ...env, OCT_KEY: await sandbox.output('oct-session', ['key', session]) };
  t.match(await sandbox.output('oct-tail', [], { env: scoped }), /From afar/);
  t.match(await sandbox.run('oct-send', ['hi'], { env: scoped }), { code: 5 });
  await sandbox.stopDaemon();
  t.match(await sandbox.run('oct-tail', [], { env }), { code: 7, stderr: /No daemon answers/ });
});

t.test('oct-secret asks on a terminal without showing the value', needs('script'), async (t) => {
  const terminal = sandbox.start('script', ['-qec', 'oct-secret set TYPED', '/dev/null']);
  await until(() => terminal.stdout.includes('Value of TYPED'));
  terminal.child.stdin.write('typed-value\r');
  t.equal((await terminal.done).code, 0);
  t.notMatch(terminal.stdout, 'typed-value');
  t.equal(await sandbox.output('oct-secret', ['ls']), 'TYPED');
  await sandbox.output('oct-secret', ['rm', 'TYPED']);
  t.equal(await sandbox.output('oct-secret', ['ls']), '');
  t.notMatch((await send(['It was typed-value.'])).stdout, 'typed-value', 'a removed secret is still scrubbed');
});
