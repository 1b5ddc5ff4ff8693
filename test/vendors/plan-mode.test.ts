import { occurrences, say, shell, tool, write, type ModelRequest, type Step } from './model/script.js';
import { forEachVendor, type Rig } from './rig.js';

const PLAN = '# Steps\n\n1. Add the file.';

function proposal({ vendor }: Rig, plan: string): (Step[] | ((request: ModelRequest) => Step[]))[] {
  if (vendor === 'codex') return [[say(`<proposed_plan>\n${plan}\n</proposed_plan>`)]];
  const file = ({ messages }: ModelRequest) => /\/[^\s"]*plans\/[\w-]+\.md/.exec(messages)![0];
  return [(request) => [write(file(request), plan)], [tool('ExitPlanMode', {})]];
}

await forEachVendor('a plan is shown, takes feedback, and is carried out once it is approved', async (t, rig) => {
  const { model } = rig;
  await rig.create('--plan', '--permissions', 'full');
  model.script([shell('touch early')], ...proposal(rig, 'A first try.'));
  t.equal((await rig.box.run('oct-send', ['--approvals', 'deny', 'Plan it.'])).code, 5);
  t.same([rig.has('early'), (await rig.show()).plan], [false, true]);

  await rig.session('stop');
  model.script(...proposal(rig, 'A second try.'), ...proposal(rig, PLAN), [shell('touch late')], [say('Built.')]);
  const answer = rig.send('--approvals', 'wait', 'Plan again.');
  await rig.session('answer', (await rig.approval()).id, 'Make it shorter.');
  const second = await rig.approval();
  t.equal(second.plan.trim(), PLAN);
  t.equal(occurrences(model.last, 'Make it shorter.'), 1);
  await rig.session('answer', second.id, 'allow');
  t.equal(await answer, 'Built.');
  t.same([rig.has('late'), (await rig.show()).plan], [true, false]);
});

await forEachVendor(
  '--no-plan also holds for a new process',
  async (t, rig) => {
    await rig.create('--plan', '--permissions', 'full');
    await rig.send('Think.');
    await rig.session('set', '--no-plan', '--effort', 'low');
    rig.model.script([shell('touch made')], ...proposal(rig, PLAN));
    t.match(await rig.send('Do it.'), /<proposed_plan>/, 'outside plan mode a plan is plain text');
    t.ok(rig.has('made'));
  },
  ['codex'],
);

await forEachVendor(
  'the session shows the plan mode that the agent entered by itself',
  async (t, rig) => {
    await rig.create('--permissions', 'edits');
    rig.model.script(
      [tool('EnterPlanMode', {})],
      [shell('touch early')],
      [say('Planning.')],
      [write(rig.file('made'), 'x')],
    );
    await rig.box.run('oct-send', ['--approvals', 'deny', 'Something large.']);
    t.equal((await rig.events('approval')).at(-1)?.command, 'touch early', 'a person decides, and no classifier');
    t.equal((await rig.show()).plan, true);
    await rig.session('set', '--no-plan');
    await rig.send('Just do it.');
    t.same([rig.has('made'), (await rig.show()).plan], [true, false]);
  },
  ['claude'],
);
