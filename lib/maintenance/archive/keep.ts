import fs from 'node:fs';
import { messageOf } from '../../protocol/errors.js';
import { statOf, type Home } from '../../transcripts/catalog.js';
import { extend, mergeRecords, supersede } from './copy.js';
import { filesOf, liveHomes, placeInArchive, transcriptsByConversation } from './holdings.js';

export interface KeepReport {
  /** How many the vendors have now, and how many of those had something new. */
  conversations: number;
  updated: number;
  bytesAdded: number;
  failures: string[];
}

/** One file's failure does not stop the rest. */
export function keepAll(env: NodeJS.ProcessEnv): KeepReport {
  const report: KeepReport = { conversations: 0, updated: 0, bytesAdded: 0, failures: [] };
  for (const home of liveHomes(env)) {
    for (const transcripts of transcriptsByConversation(home).values()) {
      const before = report.bytesAdded;
      for (const file of transcripts.flatMap(filesOf)) {
        try {
          report.bytesAdded += keepFile(file, home, env);
        } catch (error) {
          if (fs.existsSync(file)) report.failures.push(`${file} could not be archived (${messageOf(error)}).`);
        }
      }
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
