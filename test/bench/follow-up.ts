import { NATIVE_VENDORS } from '../support/vendors.js';
import { installVendors } from '../vendors/install.js';
import { VendorSandbox } from '../vendors/sandbox.js';
import { race, report, round, type BenchOptions } from './measure.js';

/** How each vendor's own CLI sends a follow-up, and how many times faster oct must be. */
const PEERS = {
  claude: { name: 'claude -p --resume', args: ['-p', '--resume'], target: 3 },
  codex: { name: 'codex exec resume', args: ['exec', '--skip-git-repo-check', 'resume'], target: 2 },
};

/** One more message to a conversation, as a whole process, with a model that answers at once. */
export function run(options: BenchOptions) {
  return raceFollowUps(options, '', async () => {});
}

/** `prepare` sets up the workspace, which `where` describes. */
export async function raceFollowUps(
  { quick }: BenchOptions,
  where: string,
  prepare: (box: VendorSandbox) => Promise<void>,
) {
  installVendors();
  for (const vendor of NATIVE_VENDORS) {
    const { name, args, target } = PEERS[vendor];
    const box = await VendorSandbox.start();
    const answered = async (command: string, words: string[]) => {
      const answer = await box.output(command, [...words, 'And then?']);
      if (answer !== 'ok') throw new Error(`${command} answered "${answer}".`);
    };
    try {
      await prepare(box);
      const conversation = await box.beginInTerminal(vendor, 'Hello.');
      await box.output('oct-send', ['--new', '--name', 'chat', '--engine', vendor, 'Hello.']);
      const { oct, peer } = await race(quick ? 5 : 30, {
        oct: () => answered('oct-send', ['-s', 'chat']),
        peer: () => answered(vendor, [...args, conversation]),
      });
      const measured = `${round(peer / oct)}x faster (${round(oct)} ms against ${round(peer)} ms)`;
      report(`A follow-up \`oct-send\` against \`${name}\`${where}`, measured, `${target}x`, peer / oct >= target);
    } finally {
      await box.close();
    }
  }
}
