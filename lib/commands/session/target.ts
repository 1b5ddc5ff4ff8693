import type { Client } from '../../client/connect.js';
import { OctError } from '../../protocol/errors.js';
import { pickSession, reachDaemon } from '../shell/daemon.js';

interface TargetOptions {
  url?: string;
  session?: string;
}

/** The session given with -s, or as the only word. */
export function givenSession({ session }: TargetOptions, words: string[]): string | undefined {
  const given = [...(session === undefined ? [] : [session]), ...words];
  if (given.length <= 1) return given[0];
  throw new OctError('invalid', `This takes one session, but "${given[1]}" is a second one; give one at a time.`);
}

export async function reachSession(
  options: TargetOptions,
  words: string[],
  { writable = true } = {},
): Promise<Client & { session: string }> {
  const given = givenSession(options, words);
  const client = await reachDaemon({ url: options.url });
  return { ...client, session: await pickSession(client, given, { writable }) };
}

/** Irreversible verbs need a session that the user named. They never default to the most recent one. */
export function requireNamedSession(options: TargetOptions, words: string[]): string {
  const session = givenSession(options, words) ?? process.env.OCT_SESSION;
  if (session) return session;
  throw new OctError('invalid', 'This cannot be undone, so it never chooses a session; name one with -s.');
}
