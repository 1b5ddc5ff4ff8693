import { octPaths } from '../../config/paths.js';
import { TranscriptCatalog } from '../../transcripts/catalog.js';
import { statOf } from '../../transcripts/file.js';
import { listSideFiles } from '../../transcripts/side-files.js';
import { archivedPath, isKept } from '../archive/keep.js';
import { liveHomes } from '../homes.js';
import { DELETING_VENDORS, DESCRIPTORS } from '../../vendors/descriptors.js';
import { DAY_MS, retentionMs } from '../../vendors/setups.js';
import { ok, warning, type CheckResult } from './finding.js';

const NOTICE_DAYS = 7;

/** Names each conversation that its agent will soon delete and that the archive has no copy of. */
export async function checkExpiry(env: NodeJS.ProcessEnv): Promise<CheckResult[]> {
  const expiring: { days: number; label: string; name: string }[] = [];
  const catalog = new TranscriptCatalog(octPaths(env).cache);
  for (const home of (await liveHomes(env)).filter(({ vendor }) => DELETING_VENDORS.includes(vendor))) {
    const lifetime = retentionMs(home.vendor, home.path);
    const { label } = DESCRIPTORS[home.vendor];
    const daysLeft = (file: string): number => {
      const days = Math.ceil(((statOf(file)?.mtimeMs ?? Infinity) + lifetime - Date.now()) / DAY_MS);
      return days > NOTICE_DAYS || isKept(file, archivedPath(file, home, env)) ? Infinity : days;
    };
    for (const { id, cwd, path } of await catalog.listConversations([home])) {
      const [whole, outputs] = [
        daysLeft(path),
        Math.min(...listSideFiles({ path, vendor: home.vendor }).map(daysLeft)),
      ];
      if (whole < Infinity) expiring.push({ days: whole, label, name: `${id} in ${cwd}` });
      else if (outputs < Infinity) expiring.push({ days: outputs, label, name: `large outputs of ${id} in ${cwd}` });
    }
  }
  if (expiring.length === 0) return [ok(`nothing that the archive lacks is due to be deleted within a week`)];
  const when = (days: number): string =>
    days <= 0 ? 'at its next start' : days === 1 ? 'within a day' : `in ${days} days`;
  return expiring
    .sort((a, b) => a.days - b.days)
    .map(({ days, label, name }) => warning(`${label} deletes ${name} ${when(days)}; oct-archive keeps it.`));
}
