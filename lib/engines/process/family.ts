import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export const MARK_VARIABLE = 'OCT_ENGINE_PROCESS';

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
const hasProcFiles = process.platform === 'linux';

/** Must be called in the tick that spawned `leader`, before it can be reaped. */
export function familyOf(leader: number, mark: string): Family {
  return { leader, mark, born: hasProcFiles ? parseStat(readFileSync(`/proc/${leader}/stat`, 'latin1')).born : 0 };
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
  const rows = await (hasProcFiles ? readProcFiles(family) : askPs(family));
  const found = rows.filter(({ pid, group, marked }) => marked || group === family.leader || known.includes(pid));
  const members = new Set(found.map(({ pid }) => pid));
  for (const member of members) for (const { pid, parent } of rows) if (parent === member) members.add(pid);
  return [...members];
}

async function readProcFiles({ mark, born }: Family): Promise<ProcessRow[]> {
  const read = (pid: string, name: string): Promise<string> =>
    readFile(`/proc/${pid}/${name}`, 'latin1').catch(() => '');
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const rows = pids.map(async (pid): Promise<ProcessRow[]> => {
    const stat = parseStat(await read(pid, 'stat'));
    if (stat.state === 'Z' || !(stat.born >= born)) return [];
    return [{ ...stat, pid: Number(pid), marked: (await read(pid, 'environ')).includes(`${MARK_VARIABLE}=${mark}`) }];
  });
  return (await Promise.all(rows)).flat();
}

function parseStat(stat: string): { state: string | undefined; parent: number; group: number; born: number } {
  const columns = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { state: columns[0], parent: Number(columns[1]), group: Number(columns[2]), born: Number(columns[19]) };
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
