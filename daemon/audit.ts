import { messageOf, OctError } from '../lib/protocol/errors.js';
import type { AuditRecord } from '../lib/protocol/sessions.js';
import type { Daemon } from './daemon.js';
import { type Access, actorOf } from './keys.js';

/** Enough for the longest question. */
const AUDITED_CHARACTERS = 2000;

/** What a search asked for. The request may not have been validated, as when its key was refused. */
export function auditedQuery(
  request: Partial<Record<'q' | 'ask' | 'regex' | 'query' | 'path' | 'digest', unknown>>,
): string {
  const { q, ask, regex, query, path, digest } = request;
  return [q, ask, regex, query, typeof path === 'string' && `--path ${path}`, digest === true && '--digest']
    .filter((part) => typeof part === 'string' && part !== '')
    .join(' ');
}

/** Writes down a search. With no `access`, it came with no valid key. */
export async function audit(
  { store, vault, sessions, rates }: Daemon,
  access: Access | undefined,
  { action, target, query, allowed }: Omit<AuditRecord, 'time' | 'actor'>,
): Promise<void> {
  if (!allowed) rates.spend('refusedSearches', actorOf(access));
  // A refusal is filed under the session that was meant, by whatever name.
  const meant = allowed
    ? undefined
    : (sessions.records.find(({ name }) => name === target) ?? sessions.holderOf(target));
  try {
    await store.audit.add({
      time: new Date().toISOString(),
      actor: actorOf(access),
      action,
      target: meant?.id ?? vault.scrubber.scrub(target),
      query: vault.scrubber.scrub(query).slice(0, AUDITED_CHARACTERS),
      allowed,
    });
  } catch (error) {
    throw new OctError('failed', `The search could not be audited, as ${messageOf(error)}`);
  }
}
