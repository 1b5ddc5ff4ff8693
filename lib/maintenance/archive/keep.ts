import fs from 'node:fs';
import { messageOf } from '../../protocol/errors.js';
import { statOf, type Home } from '../../transcripts/catalog.js';
import { filesOf, folderOf } from '../../transcripts/lineage.js';
import { liveHomes } from '../homes.js';
import { extend, mergeRecords, supersede } from './copy.js';
import { placeInArchive, transcriptsByConversation } from './holdings.js';

interface KeepReport {
  /** How many the vendors have now, and how many of those had something new. */
  conversations: number;
  updated: number;
  bytesAdded: number;
  failures: string[];
}

/** One file's or folder's failure does not stop the rest. */
export async function keepAll(env: NodeJS.ProcessEnv): Promise<KeepReport> {
  const report: KeepReport = { conversations: 0, updated: 0, bytesAdded: 0, failures: [] };
  const attempt = <Result>(file: string, work: () => Result): Result | undefined => {
    try {
      return work();
    } catch (error) {
      if (fs.existsSync(file)) report.failures.push(`${file} could not be archived (${messageOf(error)}).`);
      return undefined;
    }
  };
  for (const home of await liveHomes(env)) {
    for (const transcripts of transcriptsByConversation(home).values()) {
      const before = report.bytesAdded;
      const files = transcripts.flatMap((each) => attempt(folderOf(each), () => filesOf(each)) ?? each.path);
      for (const file of files) report.bytesAdded += attempt(file, () => keepFile(file, home, env)) ?? 0;
      report.conversations++;
      if (report.bytesAdded > before) report.updated++;
    }
  }
  return report;
}

/** A copy carries its source's time, so the archive needs no index to know what has changed. */
export function isKept(file: string, copy: string): boolean {
  const [source, held] = [statOf(file), statOf(copy)];
  return !!source && !!held && Math.abs(source.mtimeMs - held.mtimeMs) < 0.01 && held.size >= source.size;
}

/** Returns how many bytes the archive grew by. */
function keepFile(file: string, home: Home, env: NodeJS.ProcessEnv): number {
  const copy = placeInArchive(file, home, env);
  if (isKept(file, copy)) return 0;
  const { mtimeMs } = fs.statSync(file);
  let held = statOf(copy)?.size ?? 0;
  if (!extend(file, copy)) {
    if (copy.endsWith('.jsonl')) mergeRecords(file, copy);
    else {
      supersede(file, copy);
      held = 0;
    }
  }
  fs.utimesSync(copy, new Date(), mtimeMs / 1000);
  return fs.statSync(copy).size - held;
}
