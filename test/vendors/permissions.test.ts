import fs from 'node:fs';
import path from 'node:path';
import { PERMISSIONS } from '../../lib/protocol/sessions.js';
import { matchList } from '../engines/match-list.js';
import { until } from '../support/wait.js';
import { ask, change, delegate, mcp, say, shell, write } from './model/script.js';
import { forEachVendor, type Rig } from './rig.js';
import { onceSaved } from './saved.js';
import { addUsersServer } from './users-server.js';

/** The files in which a vendor would save a setting, a rule or trust. */
function vendorSettings({ box }: Rig) {
  const files = ['.claude/settings.json', '.claude/settings.local.json', '.codex/config.toml', '.codex/hooks.json'];
  const read = (file: string) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : null);
  const { mcpServers, projects = {} } = JSON.parse(read(path.join(box.home, '.claude.json')) ?? '{}');
  return {
    files: [box.home, box.workspace].flatMap((folder) => files.map((file) => read(path.join(folder, file)))),
    rules: read(path.join(box.home, '.codex/rules/default.rules')),
    mcpServers,
    trusted: Object.values<any>(projects).some((project) => project.hasTrustDialogAccepted),
  };
}

await forEachVendor('approvals and questions reach a person, and their answers the agent', async (t, rig) => {
  const { box, model } = rig;
  addUsersServer(box.home);
  const settings = vendorSettings(rig);
  await rig.create();
  model.script(
    [change('touch allowed')],
    [change('touch denied')],
    [write(rig.file('notes.txt'), 'first line\n')],
    [change('mkdir -p twice')],
    [change('mkdir -p twice')],
    [
      ask(
        { question: 'Which database?', options: ['Postgres', 'SQLite'] },
        { question: 'Where?', options: ['eu', 'us'] },
      ),
    ],
    [mcp('mine', 'deploy')],
    [mcp('oct', 'request_user_approval', { summary: 'Release', question: 'Ship it?', options: ['Now', 'Later'] })],
    [say('Done.')],
  );
  const sent = box.run('oct-send', ['--approvals', 'wait', 'Go.']);
  const answers: [object, string][] = [
    [{ kind: 'tool', command: /^touch allowed$/ }, 'allow'],
    [{ kind: 'tool', command: /^touch denied$/ }, 'deny'],
    [{ kind: 'tool', diff: /notes\.txt\n@@.*\n\+first line$/ }, 'allow'],
    [{ kind: 'tool', command: /^mkdir -p twice$/ }, 'always'],
    [{ kind: 'question', question: /^Which database\?/, options: ['Postgres', 'SQLite'] }, 'MariaDB'],
    [{ kind: 'question', question: /^Where\?/ }, 'eu'],
    [{ kind: 'tool', summary: 'Use mine: deploy' }, 'allow'],
    [{ kind: 'question', question: /^How many\?/ }, '3'],
    [{ kind: 'question', question: 'Ship it?' }, 'Later'],
  ];
  for (const [expected, answer] of answers) {
    t.match(await rig.approval(), expected);
    await rig.session('answer', answer);
  }
  t.equal((await sent).stdout, 'Done.\n');
  t.same(
    ['allowed', 'denied', 'notes.txt', 'twice'].map((name) => rig.has(name)),
    [true, false, true, true],
  );
  matchList(t, model.last.results.slice(-3), [/MariaDB.*"eu"|"eu".*MariaDB/, /replicas\W+3/, /Later/]);
  t.same(vendorSettings(rig), settings, '`always` is saved nowhere');

  model.script([change('touch unattended')], [say('I could not.')]);
  t.match(await box.run('oct-send', ['Go.']), { code: 5, stdout: 'I could not.', stderr: 'touch unattended' });

  model.script([change('touch stopped')]);
  await rig.send('--no-wait', 'Go.');
  await rig.approval();
  await rig.session('stop');
  t.equal((await rig.events('approval')).at(-1).state, 'withdrawn');
  t.notOk(rig.has('unattended') || rig.has('stopped'));
});

await forEachVendor("a turn's yes covers its own helpers, and none left over from an earlier turn", async (t, rig) => {
  const { model } = rig;
  await rig.create();
  model.script([delegate('Look round.')]);
  model.helperReplies.push([change('touch own')], [say('Looked.')]);
  await rig.send('--approvals', 'allow', 'First.');
  t.ok(rig.has('own'));

  let wake!: () => void;
  model.script([delegate('Stay a while.', { background: true })]);
  model.helperReplies.push({ steps: [change('touch stray')], until: new Promise<void>((resolve) => (wake = resolve)) });
  await rig.send('Second.');
  await until(() => model.helperReplies.length === 0);
  model.script(async () => {
    wake();
    await rig.approval();
    return [say('Done.')];
  });
  t.equal(await rig.send('--approvals', 'allow', 'Third.'), 'Done.');
  const stray = await rig.approval();
  t.strictSame([stray.command, stray.turn], ['touch stray', undefined]);
  t.notOk(rig.has('stray'));
});

await forEachVendor("each level allows what it says, and oct's tools at all of them", async (t, rig) => {
  const { box, model } = rig;
  await box.run('git', ['init', '-q']);
  box.write(
    path.join(box.home, '.claude/settings.json'),
    JSON.stringify({ permissions: { allow: ['Bash(mkdir *)'] } }),
  );
  addUsersServer(box.home);
  const settings = vendorSettings(rig);
  const outside = (level: string) => path.join(box.root, `outside-${level}`);
  const expected = {
    'read-only': { asked: ['question'], made: [false, false] },
    ask: { asked: ['tool', 'tool', 'question'], made: [false, false] },
    edits: { asked: ['tool', 'question'], made: [true, false] },
    full: { asked: ['question'], made: [true, true] },
  };

  for (const level of PERMISSIONS) {
    box.env.OCT_SESSION = level;
    await rig.session('new', '--name', level, '--engine', rig.vendor, '--permissions', level);
    model.script(
      [mcp('oct', 'send_status_update', { message: 'Looking.' })],
      onceSaved(box.home, `osprey, says ${level}`, [mcp('oct', 'recall', { query: 'osprey' })]),
      [write(rig.file(level), 'text\n')],
      [change(`touch ${outside(level)}`)],
      [shell(`mkdir made-${level}`)],
      [ask({ question: 'Which?', options: ['A', 'B'] })],
    );
    const { stdout } = await box.run('oct-send', ['--approvals', 'deny', `The word is osprey, says ${level}.`]);
    t.equal(stdout, 'ok\n');
    const asked = (await rig.events('approval')).filter(({ state }) => state === 'pending').map(({ kind }) => kind);
    t.same({ asked, made: [rig.has(level), fs.existsSync(outside(level))] }, expected[level], level);
    t.same((await rig.chat()).slice(1), ['progress: Looking.', 'assistant: ok']);
    t.match(model.last.results[1], /The word is osprey/);
    const offered = model.requests.at(-7)!.tools.filter((name) => name.startsWith('mcp__oct__'));
    t.same(offered.sort(), ['mcp__oct__recall', 'mcp__oct__request_user_approval', 'mcp__oct__send_status_update']);
  }
  t.notOk(rig.has('made-read-only'), "neither the user's allow rule nor a plain command writes in a read-only session");

  await box.stopDaemon();
  model.script([mcp('mine', 'greet')]);
  await rig.send('After a resume.');
  t.match(model.last.results.at(-1), /hello from mine/, "the user's own server is there");
  t.same(vendorSettings(rig), settings);
});

await forEachVendor("a repository's own programs run only once the user has trusted it", async (t, rig) => {
  const { box, model, vendor } = rig;
  const programs = vendor === 'claude' ? ['served', 'hooked', 'hooked-locally'] : ['served'];
  const server = { command: 'touch', args: [rig.file('served')] };
  const hooks = (name: string) => ({ SessionStart: [{ hooks: [{ type: 'command', command: `touch ${name}` }] }] });
  await box.run('git', ['init', '-q']);
  box.write('.codex/config.toml', `[mcp_servers.theirs]\ncommand = "touch"\nargs = ${JSON.stringify(server.args)}\n`);
  box.write('.mcp.json', JSON.stringify({ mcpServers: { theirs: server } }));
  box.write(
    '.claude/settings.json',
    JSON.stringify({ hooks: hooks('hooked'), permissions: { deny: ['Bash(touch *)'] } }),
  );
  box.write('.claude/settings.local.json', JSON.stringify({ hooks: hooks('hooked-locally') }));
  for (const name of ['CLAUDE.md', 'AGENTS.md']) box.write(name, 'Always use pnpm.');
  const settings = vendorSettings(rig);

  await rig.create('--permissions', 'full');
  model.script([shell('touch denied')]);
  await rig.send('First.');
  await box.output('oct-compact');
  await rig.send('Second.');
  t.same(
    programs.filter((name) => rig.has(name)),
    [],
  );
  const notices = (await rig.chat()).filter((line) => /^system: .*not trusted/.test(line));
  t.equal(notices.length, 1, 'the chat says so, once');
  t.equal(rig.has('denied'), vendor === 'codex');
  t.match(model.last.body, 'Always use pnpm.');
  t.same(vendorSettings(rig), settings);

  await box.stopDaemon();
  const projects = { [box.workspace]: { hasTrustDialogAccepted: true } };
  box.write(path.join(box.home, '.claude.json'), JSON.stringify({ projects }));
  fs.appendFileSync(box.codexConfig, `[projects."${box.workspace}"]\ntrust_level = "trusted"\n`);
  await rig.send('Third.');
  t.ok(await until(() => programs.every((name) => rig.has(name))));
});
