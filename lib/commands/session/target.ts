import type { Client } from '../../client/connect.js';
import { OctError } from '../../protocol/errors.js';
import { pickSession, reachDaemon } from '../shell/daemon.js';

interface Where {
  url?: string;
  session?: string;
}

/** The session given with -s, or as the only word. */
export function givenSession({ session }: Where, words: string[]): string | undefined {
  const given = [...(session === undefined ? [] : [session]), ...words];
  if (given.length <= 1) return given[0];
  throw new OctError('invalid', `This takes one session, and "${given[1]}" is a second; give one at a time.`);
}

export async function reachSession(
  where: Where,
  words: string[],
  { writable = true } = {},
): Promise<Client & { session: string }> {
  const given = givenSession(where, words);
  const client = await reachDaemon({ url: where.url });
  return { ...client, session: await pickSession(client, given, { writable }) };
}

/** What cannot be undone is never done to a session that oct chose. */
export function namedOutright(where: Where, words: string[]): string {
  const session = givenSession(where, words) ?? process.env.OCT_SESSION;
  if (session) return session;
  throw new OctError('invalid', 'This never chooses a session; name one with -s.');
}
