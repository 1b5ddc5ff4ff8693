// What the pinned OpenCode, Gemini CLI, Copilot CLI and pi write in a plain terminal is searched with no import step.
import t from 'tap';
import { say, shell, write } from './model/script.js';
import { VendorSandbox } from './sandbox.js';

const PROMPT = 'Fix the build';
const ARGUMENTS = {
  opencode: ['run', PROMPT],
  gemini: ['--skip-trust', '--yolo', '-p', PROMPT],
  copilot: ['--allow-all', '-p', PROMPT],
  pi: ['-p', PROMPT],
};

for (const [vendor, args] of Object.entries(ARGUMENTS)) {
  await t.test(vendor, async (t) => {
    const box = (await VendorSandbox.start(t)).addMoreAgents();
    box.model.script(
      [say('Running it.'), shell('echo ECONN$(echo RESET) >&2; exit 3')],
      [shell('seq -f "row %g of a long output" 3000; sleep 0.3')],
      [write(`${box.workspace}/fixed.txt`, 'one\ntwo\n')],
      [say('All fixed.')],
    );
    await box.output(vendor, args, { input: '' });

    const hits = (...words: string[]) => box.records('oct-recall', ['--cwd', box.workspace, '--oldest', ...words]);
    t.same(
      (await hits('ECONNRESET')).map(({ engine, text, failed }) => [engine, text.trim(), failed]),
      [[vendor, 'ECONNRESET', true]],
    );
    t.same(
      (await hits('--kind', 'typed,reply')).map(({ text }) => text.replace(/^"(.*)"$/, '$1')),
      [PROMPT, 'Running it.', 'All fixed.'],
    );
    // Copilot CLI deletes the file of a long output when it exits.
    if (vendor !== 'copilot') t.equal((await hits('"row 500 of"')).length, 1);
    const digest = await box.output('oct-recall', ['--digest']);
    t.match(digest, /^fixed\.txt \+2 -0 /m);
    t.match(digest, /^failed \(exit 3\): echo ECONN/m);
  });
}
