import type { Environment } from '../protocol/sessions.js';

/** A command line for any POSIX shell. */
export function shellLine(env: Environment, { command, args }: { command: string; args: string[] }): string {
  const assignments = Object.entries(env).map(([name, value]) => `${name}=${quote(value)}`);
  return [...assignments, ...[command, ...args].map(quote)].join(' ');
}

function quote(word: string): string {
  return /^[\w@+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
