// The guide's recipes for scripts, exactly as printed, and what they rely on.
import fs from 'node:fs';
import path from 'node:path';
import { projectRoot } from '../support/sandbox.js';
import { change, occurrences, say, tool, write } from './model/script.js';
import { forEachVendor, type Rig } from './rig.js';

const guide = fs.readFileSync(path.join(projectRoot, 'docs/guide.md'), 'utf8');
const recipe = (text: string) =>
  [...guide.matchAll(/```sh\n([^]*?)```/g)].find(([, code]) => code!.includes(text))![1]!;
const answerWith = ({ vendor }: Rig, value: object) => [
  vendor === 'claude' ? tool('StructuredOutput', value) : say(JSON.stringify(value)),
];

async function inRepository({ box, vendor }: Rig) {
  box.configure({ defaultEngine: vendor });
  delete box.env.OCT_SESSION;
  await box.output('sh', ['-c', 'git init -q && git -c user.name=a -c user.email=a@b commit -qm a --allow-empty']);
}

await forEachVendor('a task fans out over three worktrees, and jq gathers the results', async (t, rig) => {
  const { box, model, vendor } = rig;
  await inRepository(rig);
  model.fallback = (request) => {
    const task = /Fix the lint in (\w+)/.exec(request.messages)![1]!;
    const folder = fs.readdirSync(rig.file('.oct/worktrees')).find((name) => name.startsWith(`lint-${task}`));
    return request.results.length === 0
      ? [write(rig.file(`.oct/worktrees/${folder}/same.txt`), task)]
      : answerWith(rig, { fixed: task !== 'docs' });
  };
  t.same(JSON.parse(await box.output('sh', ['-c', recipe('xargs -P')])), { fixed: 2, tasks: 3 });
  const sessions = await box.records('oct-session', ['ls']);
  t.same(sessions.map(({ cwd }) => fs.readFileSync(`${cwd}/same.txt`, 'utf8').trim()).sort(), ['api', 'cli', 'docs']);
  const { tools, text } = JSON.parse(model.last.body);
  const enforced =
    vendor === 'claude' ? tools.find(({ name }: any) => name === 'StructuredOutput').input_schema : text.format.schema;
  t.same(enforced.required, ['fixed'], "the vendor's structured output is used");

  model.fallback = [say('In prose again.')];
  t.equal(await rig.send('-s', 'lint-api', 'And now?'), 'In prose again.');
  t.match(await box.output('oct-recall', ['--cwd', '.', 'prose again']), 'In prose again.');
});

await forEachVendor(
  "one vendor reviews the other's diff",
  async (t, rig) => {
    const { box, model } = rig;
    await inRepository(rig);
    model.script([write(rig.file('cart.py'), 'total = 1\n')], [say('Done.')], [say('Looks right.')]);
    await rig.send('--new', '--name', 'work', '--permissions', 'edits', 'Add a cart.');
    t.equal(await box.output('sh', ['-c', recipe('Review this patch')]), 'Looks right.');
    t.equal(occurrences(model.last, '+total = 1'), 1);
  },
  ['claude'],
);

await forEachVendor('a nightly job runs what is allowed, and is retried after a failure', async (t, rig) => {
  const { box, model } = rig;
  await inRepository(rig);
  box.env.CLAUDE_CODE_MAX_RETRIES = '0';
  box.script('npm', `echo "$*" >> '${rig.file('ran')}'`);
  // Codex runs commands in a login shell, which sets its own PATH.
  box.write(path.join(box.home, '.profile'), `PATH='${box.tools}':$PATH\n`);
  await box.output('sh', ['-c', /`(oct-session new --name nightly.*)`/.exec(guide)![1]!]);
  const line = /^0 3 \* \* \* (.*)/m.exec(guide)![1]!.replaceAll('\\%', '%');
  const job = async () => {
    const { code, stdout } = await box.run('sh', ['-c', line]);
    return [code, stdout.trim()];
  };

  model.fallback = { status: 401, type: 'authentication_error', message: 'Expired.' };
  t.same(await job(), [1, '']);
  model.script([change('npm test')], [change("npm test -- 'a b' && npm test -- c")], [say('All green.')]);
  t.same(
    [await job(), await job()],
    [
      [0, 'All green.'],
      [0, 'All green.'],
    ],
  );

  model.script([change('npm test; npm publish')], [change('npm testify')], [say('Refused.')]);
  t.equal((await box.run('oct-send', ['-s', 'nightly', 'Publish.'])).code, 5);
  t.equal(fs.readFileSync(rig.file('ran'), 'utf8'), 'test\ntest -- a b\ntest -- c\n');
});

await forEachVendor(
  'a schema that the vendor would refuse is given only in words',
  async (t, rig) => {
    const { box, model } = rig;
    await rig.create();
    model.fallback = ({ body }) =>
      JSON.parse(body).tools.some(({ name }: any) => name === 'StructuredOutput')
        ? answerWith(rig, { by: 'tool' })
        : [say('{"by":"words"}')];
    const ask = async (more: object) => {
      const schema = box.write('schema.json', JSON.stringify({ type: 'object', ...more }));
      return JSON.parse(await rig.send('--schema', schema, 'Go.')).by;
    };
    const name = { type: ['string', 'null'], format: 'our-own', minLength: 1, default: null };
    t.equal(await ask({ properties: { by: { $ref: '#/$defs/name' } }, $defs: { name } }), 'tool');
    t.equal(await ask({ properties: { pair: { prefixItems: [name], 'x-order': 1 } } }), 'words');
  },
  ['claude'],
);
