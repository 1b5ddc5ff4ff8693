import { statOf } from '../../transcripts/catalog.js';
import { listConversations } from '../../transcripts/conversations.js';
import { sideFilesOf } from '../../transcripts/side-files.js';
import { placeInArchive } from '../archive/holdings.js';
import { isKept } from '../archive/keep.js';
import { liveHomes } from '../homes.js';
import { retentionMs } from '../../vendors/claude/setup.js';
import { ok, warning, type Verdict } from './finding.js';

const DAY_MS = 86_400_000;
const NOTICE_DAYS = 7;

/** Names each conversation that Claude Code will soon delete and the archive lacks. Codex deletes none. */
export async function checkExpiry(env: NodeJS.ProcessEnv): Promise<Verdict[]> {
  const expiring: { days: number; name: string }[] = [];
  for (const home of (await liveHomes(env)).filter(({ vendor }) => vendor === 'claude')) {
    const lifetime = retentionMs(home.path);
    const daysLeft = (file: string): number => {
      const days = Math.ceil(((statOf(file)?.mtimeMs ?? Infinity) + lifetime - Date.now()) / DAY_MS);
      return days > NOTICE_DAYS || isKept(file, placeInArchive(file, home, env)) ? Infinity : days;
    };
    for (const { id, cwd, path } of await listConversations([home])) {
      const [whole, outputs] = [daysLeft(path), Math.min(...sideFilesOf(path).map(daysLeft))];
      if (whole < Infinity) expiring.push({ days: whole, name: `${id} in ${cwd}` });
      else if (outputs < Infinity) expiring.push({ days: outputs, name: `large outputs of ${id} in ${cwd}` });
    }
  }
  if (expiring.length === 0) return [ok(`nothing that the archive lacks is due to be deleted within a week`)];
  const when = (days: number): string =>
    days <= 0 ? 'at its next start' : days === 1 ? 'within a day' : `in ${days} days`;
  return expiring
    .sort((a, b) => a.days - b.days)
    .map(({ days, name }) => warning(`Claude Code deletes ${name} ${when(days)}; oct-archive keeps it.`));
}
