import type { SessionRecord } from '../lib/store/session-record.js';
import type { Daemon } from './daemon.js';
import { sessionScope } from './recall-scope.js';
import { homesFor } from './targets.js';

/** A session's digest, for an agent that takes its work over. It is scrubbed, and empty if nothing has happened. */
export async function sessionDigest(
  daemon: Daemon,
  record: SessionRecord,
  signal = new AbortController().signal,
): Promise<string> {
  const access = { role: 'owner' } as const;
  const scope = await sessionScope(daemon, record, homesFor({ daemon, access, caller: {} }));
  const job = { action: 'search', request: { digest: true }, scope } as const;
  return (await daemon.searcher.run(job, { access, signal, progress() {} })).digest ?? '';
}
