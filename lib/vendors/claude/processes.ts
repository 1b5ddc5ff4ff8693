// Each Claude Code process says in `sessions/PID.json`, under its home, which conversation it has now.
import { readdirSync, readFileSync } from 'node:fs';
import { asObject, parseJson } from '../../protocol/json.js';
import path from 'node:path';

interface ClaudeProcess {
  pid: number;
  conversation: string;
  /** It shows Claude's own terminal UI, and is not driven by a program. */
  inTerminal: boolean;
}

export function listClaudeProcesses(home: string): ClaudeProcess[] {
  try {
    const names = readdirSync(path.join(home, 'sessions')).filter((name) => /^[1-9]\d*\.json$/.test(name));
    return names.flatMap((name) => readClaudeProcess(home, parseInt(name)) ?? []);
  } catch {
    return [];
  }
}

/** Undefined unless that process is running and has a record. */
export function readClaudeProcess(home: string, pid: number): ClaudeProcess | undefined {
  try {
    const record = readFileSync(path.join(home, 'sessions', `${pid}.json`), 'utf8');
    const { sessionId, entrypoint } = asObject(parseJson(record));
    // Signal 0 only asks whether the process is there: a killed one leaves its record behind.
    process.kill(pid, 0);
    if (typeof sessionId !== 'string') return undefined;
    return { pid, conversation: sessionId, inTerminal: entrypoint === 'cli' };
  } catch {
    return undefined;
  }
}
