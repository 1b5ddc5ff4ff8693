import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { LIMITS } from '../../lib/protocol/limits.js';
import { Sandbox } from '../support/sandbox.js';
import { bareNode, race, report, round, usageOf, wholeProcess, type BenchOptions } from './measure.js';

export async function run({ quick }: BenchOptions) {
  const box = new Sandbox();
  try {
    const session = await box.newSession();
    const [small, large] = [
      box.write('small', randomBytes(200_000)),
      box.write('large', randomBytes(LIMITS.attachmentBytes)),
    ];
    const attach = (...args: string[]) => wholeProcess(box, 'oct-attach', ['-s', session, ...args]);
    const body = new FormData();
    body.append('files', new Blob([fs.readFileSync(large)]), 'large');

    const { url, pid } = await box.status();
    box.env.OCT_KEY = box.ownerKey;
    const ms = await race(quick ? 3 : 15, {
      node: bareNode(box),
      small: attach(small),
      short: wholeProcess(box, 'oct', ['attach', '-s', session, small]),
      large: attach(large),
      remote: attach('--url', url, large),
      http: async () => {
        const response = await box.fetch(`/api/sessions/${session}/attachments`, { method: 'POST', body });
        if (!response.ok) throw new Error(await response.text());
      },
      tab: wholeProcess(box, 'oct', ['completion', '--line', '--', 'oct', 'tail', '-s', '']),
    });
    const starts = (name: keyof typeof ms) => `${round(ms[name] / ms.node)}x a bare Node start (${round(ms[name])} ms)`;
    report('`oct-attach`, 200 kB', starts('small'), 'at most 1.5x', ms.small <= 1.5 * ms.node);
    report('`oct attach`, the same', starts('short'), 'at most 1.5x', ms.short <= 1.5 * ms.node);
    report('`oct-attach`, 10 MiB', starts('large'));
    report('`oct-attach --url`, 10 MiB', starts('remote'));
    report('Upload over HTTP, 10 MiB', `${round(ms.http)} ms`);
    report("Tab for a session's name", starts('tab'));
    if (process.platform === 'linux') report('Daemon memory at its peak', `${round(usageOf(pid).peak)} MB`);
  } finally {
    await box.close();
  }
}
