import { messageOf, OctError } from '../lib/protocol/errors.js';
import type { AuditRecord } from '../lib/protocol/sessions.js';
import type { Daemon } from './daemon.js';
import { type Access, actorOf } from './keys.js';

/** This is enough for the longest question that a search accepts. */
const AUDITED_CHARACTERS = 2000;

/** Describes a search for the audit log. The request may be unvalidated, for example if its key was refused. */
export function auditedQuery(
  request: Partial<Record<'q' | 'ask' | 'regex' | 'query' | 'path' | 'digest', unknown>>,
): string {
  const { q, ask, regex, query, path, digest } = request;
  return [q, ask, regex, query, typeof path === 'string' && `--path ${path}`, digest === true && '--digest']
    .filter((part) => typeof part === 'string' && part !== '')
    .join(' ');
}

/** Adds a search to the audit log. `access` is undefined if the request had no valid key. */
export async function audit(
  { store, vault, sessions, rates }: Daemon,
  access: Access | undefined,
  { action, target, query, allowed }: Omit<AuditRecord, 'time' | 'actor'>,
): Promise<void> {
  if (!allowed) rates.spend('refusedSearches', actorOf(access));
  // A refused search is logged under its session's id, even if the request gave a name or a conversation id.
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
