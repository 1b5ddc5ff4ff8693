import fs from 'node:fs';
import path from 'node:path';
import t, { type Test } from 'tap';
import { matchList } from '../engines/match-list.js';
import { claudeConversation } from '../agent/transcripts.js';
import { needsNamespaces } from '../support/needs.js';
import { parseLines, Sandbox } from '../support/sandbox.js';

function withVendors(t: Test, config = {}) {
  const box = new Sandbox(t, config);
  box.script('claude', 'echo "10.0.0 (Claude Code)"');
  box.script('codex', 'echo "codex-cli 10.0.0"');
  return box;
}

/** Its exit code, and all that is not in order. */
async function examine(box: Sandbox, env = {}) {
  const { code, stdout } = await box.run('oct', ['doctor', '--json'], { env });
  const faults = parseLines(stdout).filter(({ state }) => state !== 'ok');
  return { code, faults: faults.map(({ state, check, message }) => `${state} ${check}: ${message}`).join('\n') };
}

await t.test('a sound installation, before and after setup', async (t) => {
  const box = withVendors(t);
  const { pid } = await box.status();
  t.match(await examine(box), { code: 0, faults: /^warning setup claude: .*"oct setup"\.\nwarning setup codex: .*$/ });
  await box.output('oct', ['setup']);
  t.same(await examine(box), { code: 0, faults: '' });
  t.match(await box.output('oct', ['doctor']), new RegExp(`ok +daemon +running as process ${pid}`));
  t.match(await examine(box, { OCT_HOME: path.join(box.root, 'moved') }), { code: 1, faults: 'no longer fit' });
  t.notOk(fs.existsSync(path.join(box.root, 'moved')), 'it makes nothing');
});

await t.test('it names each fault, though the daemon could not start', async (t) => {
  const box = withVendors(t, { port: 'eighty' });
  box.write(path.join(box.octHome, 'oct.db'), 'not a database, and long enough to be read as one '.repeat(9));
  box.write(path.join(box.home, '.codex/config.toml'), 'model = ');
  box.script('claude', 'echo "1.0.3 (Claude Code)"');
  box.script('codex', 'echo "no such library" >&2; exit 1');
  const { code, faults } = await examine(box);
  t.equal(code, 1);
  t.match(faults, /^problem config: .*"port"/m);
  t.match(faults, /^problem database: .*oct\.db/m);
  t.match(faults, /^warning engine claude: 1\.0\.3 .* is older than/m);
  t.match(faults, /^problem engine codex: .*no such library/m);
  t.match(faults, /^problem setup codex: .*config\.toml cannot be read/m);

  const local = { protocol: 'openai', baseUrl: 'http://127.0.0.1:9/v1', model: 'm', apiKeyEnv: 'LOCAL_KEY' };
  box.configure({ engines: { llm: { protocol: 'command', command: 'no-such-llm' }, local } });
  t.match((await examine(box)).faults, /problem engine llm: no-such-llm was not found.*\n.*local: \$LOCAL_KEY is not/);
});

await t.test('it names a full disk', needsNamespaces(), async (t) => {
  const box = withVendors(t);
  const onDiskOf = (size: string) =>
    box.run('unshare', ['-rm', 'sh', '-c', `mount -t tmpfs -o size=${size},mode=700 none ~/.oct && oct doctor`]);
  t.match(await onDiskOf('1m'), { code: 1, stdout: /problem +home +the disk .* is full/ });
  t.match(await onDiskOf('100m'), { code: 0, stdout: /ok +home/ });
});

await t.test('it names what is about to expire, until that is archived', async (t) => {
  const box = withVendors(t);
  const [old, recent] = [27.5, 12.5].map((days) => {
    const { id, file } = claudeConversation(box, 'Begin.');
    const time = new Date(Date.now() - days * 86_400_000);
    fs.utimesSync(file, time, time);
    return id;
  });
  const expiring = async () => (await examine(box)).faults.match(/(?<=deletes ).*(?=;)/g);
  t.same(await expiring(), [`${old} in ${box.workspace} in 3 days`]);
  box.write(path.join(box.home, '.claude/settings.json'), '{"cleanupPeriodDays": 13}');
  matchList(t, await expiring(), [/at its next start/, `${recent} in ${box.workspace} within a day`]);
  await box.output('oct-archive');
  t.equal(await expiring(), null);
});
