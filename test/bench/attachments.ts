import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { LIMITS } from '../../lib/protocol/limits.js';
import { Sandbox } from '../support/sandbox.js';
import { race, report, reportStart, round, usageOf, wholeProcess, type BenchOptions } from './measure.js';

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
    const rounds = quick ? 3 : 20;
    await reportStart(box, '`oct-attach`, 200 kB', attach(small), rounds, 1.7);
    await reportStart(box, '`oct-attach`, 10 MiB', attach(large), rounds);
    await reportStart(box, '`oct-attach --url`, 10 MiB', attach('--url', url, large), rounds);
    const tab = wholeProcess(box, 'oct', ['completion', '--line', '--', 'oct', 'tail', '-s', '']);
    await reportStart(box, "Tab for a session's name", tab, rounds);
    const { http } = await race(rounds, {
      async http() {
        const response = await box.fetch(`/api/sessions/${session}/attachments`, { method: 'POST', body });
        if (!response.ok) throw new Error(await response.text());
      },
    });
    report('Upload over HTTP, 10 MiB', `${round(http)} ms`);
    if (process.platform === 'linux') report('Daemon memory at its peak', `${round(usageOf(pid).peak)} MB`);
  } finally {
    await box.close();
  }
}
