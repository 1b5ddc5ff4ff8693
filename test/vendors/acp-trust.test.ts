import { forEachAgent } from './acp-rig.js';

await forEachAgent(
  "a repository's skills and helpers need trust",
  async (t, rig) => {
    rig.box.write('.github/agents/own.agent.md', '---\nname: own\ndescription: Own\n---\nHelp.\n');
    rig.box.write('.github/skills/own/SKILL.md', '---\nname: own\ndescription: Own\n---\nHelp.\n');
    await rig.create();
    const { code, stderr } = await rig.box.run('oct-send', ['Hello']);
    t.same([code, stderr.includes('.github/agents/own.agent.md'), stderr.includes('.github/skills')], [1, true, true]);
    await rig.session('set', '--trust');
    t.equal(await rig.send('Hello'), 'ok');
  },
  ['copilot'],
);
