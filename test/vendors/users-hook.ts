import fs from 'node:fs';
import path from 'node:path';
import { parseLines } from '../support/sandbox.js';
import { until } from '../support/wait.js';
import type { Rig } from './rig.js';

/** Gives the user hooks of their own, and in Codex trusts them as its terminal UI would. */
export async function addUsersHook({ box, vendor }: Rig, event: string, ...commands: string[]) {
  const file = path.join(box.home, vendor === 'claude' ? '.claude/settings.json' : '.codex/hooks.json');
  const hooks = commands.map((command) => ({ type: 'command', command }));
  box.write(file, JSON.stringify({ hooks: { [event]: [{ hooks }] } }));
  if (vendor === 'claude') return;

  const codex = box.start('codex', ['app-server']);
  const requests = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'terminal', version: '1' } } },
    { id: 2, method: 'hooks/list', params: { cwds: [box.workspace] } },
  ];
  for (const request of requests) codex.child.stdin.write(`${JSON.stringify(request)}\n`);
  const replies = () => parseLines(codex.stdout.slice(0, codex.stdout.lastIndexOf('\n') + 1));
  const { result } = await until(() => replies().find(({ id }) => id === 2), "Codex's hooks");
  codex.child.stdin.end();
  await codex.done;
  for (const { key, currentHash } of result.data[0].hooks)
    fs.appendFileSync(box.codexConfig, `\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
}
