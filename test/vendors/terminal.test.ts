import { mcp, occurrences, say, shell } from './model/script.js';
import { forEachVendor } from './rig.js';

/** Takes the place of a person in the vendor's terminal UI: the real CLI resumes with the arguments that oct gave. */
const TERMINAL = {
  claude: `[ "$1" = --resume ] && exec "$cli" "$@" -p 'Said in the terminal.'`,
  codex: `[ "$1" = resume ] && exec "$cli" exec --skip-git-repo-check "$@" 'Said in the terminal.'`,
};

await forEachVendor(
  "a terminal's conversation is adopted, carried on, handed back and taken up again",
  async (t, rig) => {
    const { box, model, vendor } = rig;
    box.wrap(vendor, TERMINAL[vendor]);
    model.script([shell('echo osprey | tr a-z A-Z')], [say('Begun.')]);
    const id = await box.beginInTerminal(vendor, 'Begin here.');

    await rig.session('adopt', id, '--name', 'chat');
    t.same(await rig.chat(), ['user: Begin here.', 'assistant: Begun.']);
    model.script([mcp('oct', 'recall', { query: 'osprey', kind: 'tool_output' })], [say('Carried on.')]);
    await rig.send('Said through oct.');
    t.match(model.last.results.at(-1), 'OSPREY');
    t.match(model.last.body, 'You are reached through oct', "it gets oct's instructions");

    model.script([say('Heard in the terminal.')]);
    await rig.session('resume');
    await rig.send('Back in oct.');
    const said = ['Begin here.', 'Said through oct.', 'Said in the terminal.', 'Back in oct.'];
    const answers = ['Begun.', 'Carried on.', 'Heard in the terminal.', 'ok'];
    t.same(
      await rig.chat(),
      said.flatMap((text, index) => [`user: ${text}`, `assistant: ${answers[index]}`]),
    );
    t.same(
      said.map((text) => occurrences(model.last, text)),
      [1, 1, 1, 1],
    );
    t.equal(model.last.body.split('You are reached through oct').length, 2, 'once');
    t.equal((await rig.show()).conversation.id, id);
  },
);
