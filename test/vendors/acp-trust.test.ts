import { forEachAgent } from './acp-rig.js';

await forEachAgent(
  "a repository's helper, which can start MCP servers, needs trust",
  async (t, rig) => {
    rig.box.write('.github/agents/own.agent.md', '---\nname: own\ndescription: Own\n---\nHelp.\n');
    await rig.create();
    const { code, stderr } = await rig.box.run('oct-send', ['Hello']);
    t.same([code, stderr.includes('.github/agents/own.agent.md')], [1, true]);
    await rig.session('set', '--trust');
    t.equal(await rig.send('Hello'), 'ok');
  },
  ['copilot'],
);
