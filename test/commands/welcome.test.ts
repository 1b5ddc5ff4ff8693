import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { SAMPLE_CONVERSATION } from '../../lib/commands/welcome/sample.js';
import { projectRoot, Sandbox } from '../support/sandbox.js';

const { scripts } = JSON.parse(fs.readFileSync(path.join(projectRoot, 'package.json'), 'utf8'));
/** Skips `prestart`, which could recompile the programs while other tests are using them. */
const start = (box: Sandbox) =>
  box.output('sh', ['-c', scripts.start], { cwd: projectRoot, env: { npm_config_local_prefix: projectRoot } });

async function followSteps(box: Sandbox, greeting: string) {
  const steps = greeting.split('Try next')[1]!;
  return box.output('sh', ['-ec', steps], { cwd: projectRoot });
}

await t.test('with no conversations it shows the sample, however often it runs', async (t) => {
  const box = new Sandbox(t);
  const greeting = await start(box);
  t.match(greeting, 'deadlock detected (40P01)');
  t.match(greeting, /http:\/\/127\.0\.0\.1:\d+\/#code=/);
  t.match(await start(box), 'deadlock detected (40P01)');
  t.match(await box.records('oct-session', ['ls']), { length: 1, 0: { name: /^sample$/ } });
  t.same(fs.readdirSync(box.home), ['.oct'], 'no vendor home is touched');
  t.match(await box.output('oct-recall', ['-q', 'error', '--since', '2h'], { cwd: projectRoot }), 'ECONNRESET');
  t.match(await followSteps(box, greeting), 'Please do not just add a retry');

  box.script('claude', 'echo "home=${CLAUDE_CONFIG_DIR-default} npm=${npm_config_local_prefix-none}" >&2; exit 1');
  const { stderr } = await box.run('oct-send', ['-s', 'sample', 'Go on']);
  t.match(stderr, 'home=default npm=none', "it is carried on with the user's own login, and none of npm's variables");

  const lost = JSON.stringify({ type: 'result', startup_failure_reason: 'resume_target_not_found' });
  box.script('claude', `case "$*" in *--resume*) read -r first; echo '${lost}';; *) echo afresh >&2; exit 1;; esac`);
  const again = await box.run('oct-send', ['-s', 'sample', 'Go on']);
  t.match(again.stderr, 'afresh');
  t.notMatch(again.stderr, 'lost', 'that no vendor has the sample is no news');
});

await t.test("with conversations of the user's own it adds none", async (t) => {
  const box = new Sandbox(t);
  const id = '11111111-1111-4111-8111-111111111111';
  const transcript = fs.readFileSync(path.join(projectRoot, 'fixtures/sample/conversation.jsonl'), 'utf8');
  box.write(`${box.home}/.claude/projects/-srv-shop/${id}.jsonl`, transcript.replaceAll(SAMPLE_CONVERSATION, id));
  const greeting = await start(box);
  t.notMatch(greeting, 'sample');
  t.equal(await box.output('oct-session', ['ls', '--json']), '');
  t.match(await followSteps(box, greeting), 'Flaky checkout test');
});
