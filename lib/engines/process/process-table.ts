// The running processes, from /proc on Linux and from ps on macOS.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { uptime } from 'node:os';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { promisify } from 'node:util';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** The start time, in the unit of `ticksNow`. */
  started: number;
  suspended: boolean;
  command(): Promise<string>;
  /** Whether its environment has a variable that starts with `NAME=value`. */
  hasVariable(assignment: string): Promise<boolean>;
  /** The pid of the tmux server in whose window it was started, or NaN. */
  tmuxServer(): Promise<number>;
}

const TICKS_PER_SECOND = 100;
const STATS_AT_ONCE = 50;

/** Hundredths of a second since the machine started, which is how Linux dates a process. */
export function ticksNow(): number {
  return Math.round(uptime() * TICKS_PER_SECOND);
}

/** Zombies are left out. */
export function listProcesses(): Promise<ProcessRow[]> {
  return process.platform === 'linux' ? readProc() : runPs();
}

async function readProc(): Promise<ProcessRow[]> {
  const pids = (await readdir('/proc')).map(Number).filter(Number.isInteger);
  const rows: ProcessRow[] = [];
  for (const [index, pid] of pids.entries()) {
    if (index % STATS_AT_ONCE === 0) await yieldToOthers();
    const row = readStat(pid);
    if (row) rows.push(row);
  }
  return rows;
}

/**
 * Stat files are read synchronously, which is much faster. An environment is read asynchronously, because that can
 * block.
 */
function readStat(pid: number): ProcessRow | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch {
    return undefined;
  }
  const columns = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (columns[0] === 'Z') return undefined;
  const readList = async (name: string): Promise<string[]> =>
    (await readFile(`/proc/${pid}/${name}`, 'utf8').catch(() => '')).split('\0');
  return {
    pid,
    parent: Number(columns[1]),
    group: Number(columns[2]),
    started: Number(columns[19]),
    suspended: columns[0] === 'T',
    command: async () => (await readList('cmdline')).join(' ').trim(),
    hasVariable: async (assignment) => (await readList('environ')).some((entry) => entry.startsWith(assignment)),
    tmuxServer: async () => tmuxServerIn((await readList('environ')).join(' ')),
  };
}

/** With -E, ps prints each process's environment after its command. */
async function runPs(): Promise<ProcessRow[]> {
  const ps = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)('/bin/ps', args, { maxBuffer: Infinity })).stdout;
  const table = await ps('-xEww', '-o', 'pid=,ppid=,pgid=,etime=,state=,command=');
  const now = ticksNow();
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S+) +([^Z\s]).*/gm)].map(
    ([line, pid, parent, group, age, state]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      started: now - secondsIn(age!) * TICKS_PER_SECOND,
      suspended: state === 'T',
      command: async () => (await ps('-ww', '-o', 'command=', '-p', pid!).catch(() => '')).trim(),
      hasVariable: async (assignment) => line.includes(` ${assignment}`),
      tmuxServer: async () => tmuxServerIn(line),
    }),
  );
}

/** tmux sets $TMUX to `SOCKET,PID,SESSION`. */
function tmuxServerIn(environment: string): number {
  return Number(/(?:^| )TMUX=[^,]+,(\d+),/.exec(environment)?.[1]);
}

/** ps writes an age as `[[days-]hours:]minutes:seconds`. */
function secondsIn(age: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = age.split(/[-:]/).map(Number).reverse();
  return seconds + 60 * (minutes + 60 * (hours + 24 * days));
}
