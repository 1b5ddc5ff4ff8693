import fs from 'node:fs';
import path from 'node:path';
import type { Test } from 'tap';
import { pidsIn, survivors } from '../engines/processes.js';
import { occurrences, say, shell } from './model/script.js';
import { forEachVendor, type Rig } from './rig.js';

/** Keeps Claude Code's pauses between attempts short. */
const ONE_RETRY = { CLAUDE_CODE_MAX_RETRIES: '1' };

async function failsWith(t: Test, rig: Rig, cause: RegExp, sent = rig.box.run('oct-send', ['Hello.'])) {
  const { code, stdout, stderr } = await sent;
  t.same({ code, stdout }, { code: 1, stdout: '' });
  t.match(stderr, cause);
  t.match((await rig.events('turn')).at(-1), { state: 'failed', error: cause });
  t.notMatch((await rig.chat()).at(-1), /^assistant/);
}

await forEachVendor('a missing executable', async (t, rig) => {
  // Nothing else on this machine may take its place.
  rig.box.env.PATH = rig.box.tools;
  await rig.create();
  fs.rmSync(path.join(rig.box.tools, rig.vendor));
  await failsWith(t, rig, new RegExp(`${rig.vendor}.*not (found|on)`));
});

await forEachVendor('logged out', async (t, rig) => {
  delete rig.box.env.ANTHROPIC_API_KEY;
  fs.appendFileSync(rig.box.codexConfig, 'requires_openai_auth = true\n');
  rig.model.fallback = { status: 401, type: 'authentication_error', message: 'Missing bearer authentication' };
  await rig.create();
  await failsWith(t, rig, rig.vendor === 'claude' ? /Not logged in/ : /401 Unauthorized/);
});

await forEachVendor('a rate limit, after which the conversation goes on', async (t, rig) => {
  const { model } = rig;
  Object.assign(rig.box.env, ONE_RETRY);
  // Codex does not say how long it will wait, so a turn fails only after this much of it.
  rig.box.configure({ engines: { codex: { protocol: 'codex', timeoutSeconds: 2 } } });
  await rig.create();
  model.fallback = { status: 429, type: 'usage_limit_reached', message: 'Over the usage limit' };
  await failsWith(t, rig, /usage limit/);
  model.fallback = { ...model.fallback, type: 'rate_limit_error', headers: { 'retry-after': '3600' } };
  await failsWith(t, rig, /429/);

  model.fallback = [say('Back.')];
  t.equal(await rig.send('Again.'), 'Back.');
  t.equal(occurrences(model.last, 'Hello.'), 2);
});

await forEachVendor('an unreachable provider', async (t, rig) => {
  Object.assign(rig.box.env, ONE_RETRY);
  await rig.create();
  rig.model.close();
  await failsWith(t, rig, /connect/i);
});

await forEachVendor('a vendor killed mid-turn', async (t, rig) => {
  const { box, model } = rig;
  box.wrap(rig.vendor, 'echo $$ > vendor');
  await rig.create('--permissions', 'full');
  model.script([say('Working.'), shell('echo $$ > command; sleep 300')]);
  const sent = box.run('oct-send', ['Work on osprey.']);
  const commands = await pidsIn(rig.file('command'), 1);
  process.kill((await pidsIn(rig.file('vendor'), 1))[0]!, 'SIGKILL');
  await failsWith(t, rig, /killed by SIGKILL/, sent);
  t.same(await survivors(commands), []);

  t.equal(await rig.send('Go on.'), 'ok');
  t.equal(occurrences(model.last, 'osprey'), 1);
});

await forEachVendor('a conversation that the vendor has lost starts again from the history', async (t, rig) => {
  const { box, model } = rig;
  await rig.create();
  await rig.send('The word is osprey.');
  const { id } = (await rig.show()).conversation;
  await box.stopDaemon();
  for (const folder of ['.claude/projects', '.codex/sessions']) {
    fs.rmSync(path.join(box.home, folder), { recursive: true, force: true });
  }
  t.equal(await rig.send('What is the word?'), 'ok');
  t.match((await rig.chat()).join('\n'), /^system: .*lost/m);
  t.equal(occurrences(model.last, 'osprey'), 1);
  t.not((await rig.show()).conversation.id, id);
});

await forEachVendor("the user hears of it when oct's tools cannot start", async (t, rig) => {
  const { box, vendor } = rig;
  const misdirect = `while IFS= read -r line; do printf '%s\\n' "$line" | sed s/oct-mcp/gone/; done`;
  box.wrap(vendor, `${misdirect} | "$cli" "$@"; exit`);
  await rig.create();
  if (vendor === 'codex') return failsWith(t, rig, /MCP server.*oct/);
  t.match(await box.run('oct-send', ['Hello.']), { code: 0, stdout: /^ok\n$/, stderr: 'could not start oct-mcp' });
});
