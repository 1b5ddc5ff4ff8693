import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { MARK_VARIABLE } from '../../config/engine-mark.js';

/**
 * A process and all that it started. Both vendors run commands in sessions of their own, which a signal to the group
 * misses and which lose their parent when the vendor is killed. So a mark in the environment tells who belongs.
 */
export interface Family {
  /** Leads a process group. */
  leader: number;
  mark: string;
  /** When the leader started, in clock ticks. Nothing older is looked at. */
  born: number;
}

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  marked: boolean;
}

const GRACE_MS = 2000;
const KILL_MS = 1000;
const POLL_MS = 20;
const STATS_AT_ONCE = 50;

/** Must be called in the tick that spawned `leader`, before it can be reaped. */
export function familyOf(leader: number, mark: string): Family {
  return { leader, mark, born: readStat(leader)?.born ?? 0 };
}

/** Asks every member to end, and kills those that are left after a grace. */
export async function endFamily(family: Family): Promise<void> {
  const deadline = performance.now() + GRACE_MS;
  let members: number[] = [];
  do {
    const asked = members;
    members = await findMembers(family, asked);
    if (members.length === 0) return;
    const force = performance.now() > deadline;
    for (const pid of members) if (force || !asked.includes(pid)) signal(pid, force ? 'SIGKILL' : 'SIGTERM');
    await sleep(POLL_MS);
  } while (performance.now() < deadline + KILL_MS);
}

async function findMembers(family: Family, known: number[]): Promise<number[]> {
  const rows = await (process.platform === 'linux' ? readProcFiles(family) : askPs(family));
  const found = rows.filter(({ pid, group, marked }) => marked || group === family.leader || known.includes(pid));
  const members = new Set(found.map(({ pid }) => pid));
  for (const member of members) for (const { pid, parent } of rows) if (parent === member) members.add(pid);
  return [...members];
}

/** A stat file is far cheaper to read in place than on the thread pool. Reading an environment can block. */
async function readProcFiles({ mark, born }: Family): Promise<ProcessRow[]> {
  const pids = (await readdir('/proc')).map(Number).filter(Number.isInteger);
  const rows: ProcessRow[] = [];
  for (const [index, pid] of pids.entries()) {
    if (index % STATS_AT_ONCE === 0) await nextTurn();
    const stat = readStat(pid);
    if (!stat || stat.zombie || stat.born < born) continue;
    const environment = await readFile(`/proc/${pid}/environ`, 'latin1').catch(() => '');
    rows.push({ ...stat, pid, marked: environment.includes(`${MARK_VARIABLE}=${mark}`) });
  }
  return rows;
}

function readStat(pid: number): { zombie: boolean; parent: number; group: number; born: number } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const columns = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const zombie = columns[0] === 'Z';
    return { zombie, parent: Number(columns[1]), group: Number(columns[2]), born: Number(columns[19]) };
  } catch {
    return undefined;
  }
}

async function askPs({ mark }: Family): Promise<ProcessRow[]> {
  const args = ['-xEww', '-o', 'pid=,ppid=,pgid=,state=,command='];
  const { stdout } = await promisify(execFile)('/bin/ps', args, { maxBuffer: Infinity });
  return [...stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s].*/gm)].map(([line, pid, parent, group]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    marked: line.includes(`${MARK_VARIABLE}=${mark}`),
  }));
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already, or has become another user's.
  }
}
