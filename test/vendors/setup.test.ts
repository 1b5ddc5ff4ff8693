import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { DESCRIPTORS } from '../../lib/vendors/descriptors.js';
import { NATIVE_VENDORS } from '../support/vendors.js';
import { matchList } from '../engines/match-list.js';
import { parseLines } from '../support/sandbox.js';
import { until } from '../support/wait.js';
import { mcp, occurrences, say, shell } from './model/script.js';
import { forEachVendor, type Rig } from './rig.js';
import { onceSaved } from './saved.js';
import { VendorSandbox } from './sandbox.js';

const NOTE = '[oct recall]';
const recall = (input: object) => [mcp('oct', 'recall', input)];

/** The vendor's own process, with no oct round it, kept up over several turns as in a terminal. */
async function openWithoutOct({ box, vendor }: Rig, conversation: string) {
  const args = {
    claude: ['-p', '--verbose', '--input-format=stream-json', '--output-format=stream-json', '--resume', conversation],
    codex: ['app-server'],
  };
  const cli = box.start(vendor, args[vendor]);
  let id = 0;
  /** Writes a message, and waits for the line that says it was dealt with. */
  const exchange = (message: object, isEnd: (line: any) => boolean) => {
    const from = cli.stdout.length;
    cli.child.stdin.write(`${JSON.stringify(message)}\n`);
    const lines = () => parseLines(cli.stdout.slice(from, cli.stdout.lastIndexOf('\n') + 1));
    return until(() => lines().find(isEnd), JSON.stringify(message));
  };
  const request = (method: string, params: object) => exchange({ id: ++id, method, params }, (line) => line.id === id);
  const codexTurn = (method: string, params = {}) =>
    exchange({ id: ++id, method, params: { threadId: conversation, ...params } }, (l) => l.method === 'turn/completed');
  const claudeTurn = (content: string) =>
    exchange({ type: 'user', message: { role: 'user', content } }, ({ type }) => type === 'result');

  if (vendor === 'codex') {
    await request('initialize', { clientInfo: { name: 'terminal', version: '1' } });
    await request('thread/resume', { threadId: conversation });
  }
  return {
    type: (text: string) =>
      vendor === 'claude' ? claudeTurn(text) : codexTurn('turn/start', { input: [{ type: 'text', text }] }),
    compact: () => (vendor === 'claude' ? claudeTurn('/compact') : codexTurn('thread/compact/start')),
    quit: () => (cli.child.stdin.end(), cli.done),
  };
}

await forEachVendor('after setup, a plain conversation gets one note and searches only itself', async (t, rig) => {
  const { box, model, vendor } = rig;
  const notes = () => occurrences(model.last, NOTE);
  await box.output('oct', ['setup']);
  const other = await box.beginInTerminal(vendor, 'Elsewhere the error is E1 in the barn.');
  box.write('build.log', 'error E4471 in the cart\n');
  model.script([shell('cat build.log')], [say('It failed.')]);
  const id = await box.beginInTerminal(vendor, 'Build it.');

  let terminal = await openWithoutOct(rig, id);
  await terminal.type('Thanks.');
  t.equal(notes(), 0);
  await terminal.compact();
  await terminal.compact();
  await terminal.type('And now?');
  t.same([notes(), occurrences(model.last, 'E4471')], [1, 0], 'after two compactions in a row');
  t.notOk(fs.existsSync(path.join(box.octHome, 'oct.sock')), 'no daemon so far');

  model.script(recall({ query: 'error' }), recall({ query: 'error', session: other }));
  await terminal.type('What was it exactly?');
  matchList(t, model.last.results.slice(-2), ['E4471 in the cart', 'one session only']);
  t.notMatch(model.last.messages, 'barn');

  model.script({ steps: [shell('echo late')], inputTokens: 990_000 }, [say('Done.')]);
  await terminal.type('A long job.');
  t.same([model.requests.at(-2)!.compaction, notes()], [true, 1], 'after an automatic one');

  const pin = '移行には触れないでください。'.repeat(500);
  await rig.session('adopt', id, '--name', 'chat');
  await rig.session('pin', pin);
  await terminal.compact();
  for (const when of ['quitting straight after one', 'another restart']) {
    await terminal.quit();
    terminal = await openWithoutOct(rig, id);
    await terminal.type('Back again.');
    t.same([notes(), occurrences(model.last, pin)], [1, 1], `after ${when}, with a long pin`);
  }
  await terminal.quit();

  await box.output('oct', ['setup', '--undo']);
  await box.beginInTerminal(vendor, 'Hello.');
  t.notOk(model.last.tools.includes('mcp__oct__recall'));
});

await forEachVendor(
  'recall follows a /clear',
  async (t, rig) => {
    await rig.box.output('oct', ['setup']);
    const terminal = await openWithoutOct(rig, await rig.box.beginInTerminal('claude', 'The heron is grey.'));
    for (const [typed, found] of [
      ['Look it up.', 'grey'],
      ['The heron is white.', 'white'],
    ] as const) {
      rig.model.script(onceSaved(rig.box.home, typed, recall({ query: 'heron' })));
      await terminal.type(typed);
      t.same(rig.model.last.results.at(-1)!.match(/grey|white/g), [found]);
      await terminal.type('/clear');
    }
    await terminal.quit();
  },
  ['claude'],
);

await forEachVendor("after setup, oct's own sessions still get one note and their own tools", async (t, rig) => {
  const { box, model } = rig;
  await box.output('oct', ['setup']);
  await rig.create();
  await rig.send('First.');
  await box.output('oct-compact');
  model.script([mcp('oct', 'send_status_update', { message: 'Halfway.' })]);
  await rig.send('Second.');
  t.equal(occurrences(model.last, NOTE), 1);
  t.ok((await rig.chat()).includes('progress: Halfway.'));
  model.script({ steps: [shell('echo late')], inputTokens: 990_000 }, [say('Done.')]);
  await rig.send('A long job.');
  t.same([model.requests.at(-2)!.compaction, occurrences(model.last, NOTE)], [true, 1]);
});

await forEachVendor('a compaction in a terminal is followed by one note in oct', async (t, rig) => {
  await rig.box.output('oct', ['setup']);
  const id = await rig.box.beginInTerminal(rig.vendor, 'Begin.');
  const terminal = await openWithoutOct(rig, id);
  await terminal.compact();
  await terminal.quit();
  await rig.session('adopt', id, '--name', 'chat');
  await rig.send('Go on.');
  t.equal(occurrences(rig.model.last, NOTE), 1);
});

await forEachVendor('an archived conversation is restored and resumed', async (t, rig) => {
  const { box, model, vendor } = rig;
  const id = await box.beginInTerminal(vendor, 'The word is osprey.');
  const [{ path: file }] = await box.records('oct-session', ['show', '-s', id]);
  const longAgo = new Date(Date.now() - 40 * 86_400_000);
  fs.utimesSync(file, longAgo, longAgo);
  await box.output('oct-archive');
  // As on a new machine: the transcript is gone, and so is any index that the vendor kept of it.
  const config = fs.readFileSync(box.codexConfig);
  fs.rmSync(path.join(box.home, `.${vendor}`), { recursive: true });
  box.write(box.codexConfig, config);
  t.match(await box.output('oct-recall', ['-s', id, 'osprey']), 'The word is osprey.');

  await box.output('oct-archive', ['restore', id]);
  if (vendor === 'claude') {
    const decoy = box.write(file.replace(id, crypto.randomUUID()), fs.readFileSync(file));
    fs.utimesSync(decoy, longAgo, longAgo);
    const bystander = await openWithoutOct(rig, await box.beginInTerminal(vendor, 'Something else.'));
    await bystander.type('Stay a while.');
    await until(() => !fs.existsSync(decoy), "Claude's clean-up");
    await bystander.quit();
  }
  const terminal = await openWithoutOct(rig, id);
  await terminal.type('Which word?');
  await terminal.quit();
  t.equal(occurrences(model.last, 'The word is osprey.'), 1);
  await box.output('oct-archive');
  t.match(fs.readFileSync(file.replace(`${box.home}/.`, `${box.octHome}/archive/`), 'utf8'), 'Which word?');
});

await t.test('doctor knows the pinned versions as the tested ones', async (t) => {
  const findings = await (await VendorSandbox.start(t)).records('oct', ['doctor']);
  for (const vendor of NATIVE_VENDORS) {
    const finding = findings.find(({ check }) => check === `engine ${vendor}`);
    t.match(finding, { state: 'ok', message: `${DESCRIPTORS[vendor].testedVersion} at` });
  }
});
