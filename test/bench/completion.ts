import { NATIVE_VENDORS } from '../support/vendors.js';
import { installVendors } from '../vendors/install.js';
import { VendorSandbox } from '../vendors/sandbox.js';
import { race, report, round, timed, type BenchOptions } from './measure.js';

const TARGET_MS = 50;

/** What the chats ask the daemon for while the user types `/` or `@`. */
export async function run({ quick }: BenchOptions) {
  installVendors();
  const box = await VendorSandbox.start();
  const measure = async (name: string, work: () => unknown) => {
    const first = await timed(work);
    const { again } = await race(20, { again: work });
    report(name, `${round(again)} ms (the first time ${round(first)} ms)`, `${TARGET_MS} ms`, again <= TARGET_MS);
  };
  try {
    const files = quick ? 1000 : 50_000;
    for (let index = 0; index < files; index++) box.write(`folder${index % 500}/file${index}.ts`, '');
    await box.output('sh', ['-c', 'git init -q && git add .']);
    const channel = await box.connect();
    let session = '';
    for (const engine of NATIVE_VENDORS) {
      session = await box.newSession({ engine });
      await measure(`The commands of ${engine}`, () => channel.request('session.commands', { session }));
    }
    await measure(`A path among ${files} files`, () => channel.request('session.paths', { session, prefix: 'file49' }));
  } finally {
    await box.close();
  }
}
