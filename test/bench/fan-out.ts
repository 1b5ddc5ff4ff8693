import fs from 'node:fs';
import { NATIVE_VENDORS } from '../support/vendors.js';
import { installVendors } from '../vendors/install.js';
import { VendorSandbox } from '../vendors/sandbox.js';
import { report, round, timed, type BenchOptions } from './measure.js';

const TURNS = 5;
const PARALLEL = 4;
const PEERS = {
  claude: { name: 'claude -p --resume', args: ['-p', '--resume'] },
  codex: { name: 'codex exec resume', args: ['exec', '--skip-git-repo-check', 'resume'] },
};

/** Twenty sessions of five turns each, four at a time, with a model that answers at once. */
export async function run({ quick }: BenchOptions) {
  installVendors();
  const sessions = quick ? 4 : 20;
  for (const vendor of NATIVE_VENDORS) {
    const { name, args } = PEERS[vendor];
    const oct = await measure(sessions, async (box, index) => {
      const send = () => box.output('oct-send', ['--create', '-s', `job-${index}`, '--engine', vendor, 'Go on.']);
      for (let turn = 0; turn < TURNS; turn++) await send();
    });
    const peer = await measure(sessions, async (box) => {
      const conversation = await box.beginInTerminal(vendor, 'Go on.');
      for (let turn = 1; turn < TURNS; turn++) await box.output(vendor, [...args, conversation, 'Go on.']);
    });
    const ratio = peer.seconds / oct.seconds;
    const work = `${sessions} sessions of ${TURNS} turns against \`${name}\``;
    report(
      work,
      `${round(ratio)}x faster (${round(oct.seconds)} s against ${round(peer.seconds)} s)`,
      '2x',
      ratio >= 2,
    );
    report('Their peak memory, all processes together', `${oct.megabytes} MB against ${peer.megabytes} MB`);
  }
}

async function measure(sessions: number, converse: (box: VendorSandbox, index: number) => Promise<void>) {
  const box = await VendorSandbox.start();
  let [next, megabytes] = [0, 0];
  const sampler = setInterval(() => (megabytes = Math.max(megabytes, megabytesOf(box))), 1000);
  try {
    const worker = async () => {
      while (next < sessions) await converse(box, next++);
    };
    const ms = await timed(() => Promise.all(Array.from({ length: PARALLEL }, worker)));
    if (box.model.requests.length < sessions * TURNS) throw new Error('Some turns never reached the model.');
    return { seconds: ms / 1000, megabytes };
  } finally {
    clearInterval(sampler);
    await box.close();
  }
}

/** The proportional set size counts pages that processes share once. */
function megabytesOf({ root }: VendorSandbox) {
  const kilobytes = (pid: string) => {
    try {
      if (!fs.readFileSync(`/proc/${pid}/environ`, 'latin1').includes(root)) return 0;
      return Number(/^Pss: +(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))![1]);
    } catch {
      return 0;
    }
  };
  return Math.round(
    fs.readdirSync('/proc').reduce((sum, pid) => sum + (/^\d+$/.test(pid) ? kilobytes(pid) : 0), 0) / 1024,
  );
}
