import { messageOf, OctError } from '../lib/protocol/errors.js';
import { LIMITS } from '../lib/protocol/limits.js';
import type { AuditRecord } from '../lib/protocol/sessions.js';
import type { Daemon } from './daemon.js';
import { type Access, actorOf } from './keys.js';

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
      query: vault.scrubber.scrub(query).slice(0, 2 * LIMITS.queryCharacters),
      allowed,
    });
  } catch (error) {
    throw new OctError('failed', `The search could not be audited, as ${messageOf(error)}`);
  }
}
