import path from 'node:path';
import * as Type from 'typebox';
import { hasCode, OctError } from '../../lib/protocol/errors.js';
import { PASSAGE_KINDS, type RecallScope } from '../../lib/protocol/recall.js';
import { type AuditRecord, RECALL_REACHES } from '../../lib/protocol/sessions.js';
import { LIMITS } from '../../lib/protocol/limits.js';
import { inRange, pageSize, parseQuery } from '../../lib/protocol/query.js';
import type { Scope } from '../../lib/recall/scope.js';
import { liesWithin } from '../../lib/transcripts/workspace.js';
import { audit, auditedQuery } from '../audit.js';
import { findTarget, homesFor } from '../targets.js';
import { absolutePath, count, flag, identifier, session, shape } from './fields.js';
import { type Call, method, requireOwner } from './method.js';

const text = Type.Optional(identifier);
/** `parseQuery` and `pageSize` check lengths and ranges, with clearer messages than a schema gives. */
const query = Type.Optional(Type.String());
const number = Type.Optional(Type.Number());

const scopeFields = {
  session: Type.Optional(session),
  cwd: Type.Optional(absolutePath),
  all: flag,
  file: Type.Optional(absolutePath),
  scope: Type.Optional(Type.Enum([...RECALL_REACHES])),
  helpers: flag,
};

const searchFields = shape({
  ...scopeFields,
  q: query,
  ask: query,
  regex: query,
  query,
  path: Type.Optional(absolutePath),
  digest: flag,
  oldest: flag,
  kind: Type.Optional(Type.Array(Type.Enum([...PASSAGE_KINDS]), { maxItems: 100 })),
  tool: text,
  failed: flag,
  compacted: flag,
  since: text,
  until: text,
  limit: number,
  maxChars: number,
  before: text,
  brief: flag,
  perConversation: flag,
});

const showFields = shape({ ...scopeFields, id: identifier, context: number, offset: count, query, maxChars: number });

export const recallMethods = [
  method('recall.search', 'agent', searchFields, (request, call) =>
    guarded(request, { action: 'search', query: auditedQuery(request) }, call, async (scope) => {
      // A bad request need not wait for the worker to hear so.
      parseQuery(request);
      if (call.access.role !== 'owner') inRange('limit', request.limit ?? 1, 1, LIMITS.hits);
      pageSize(request);
      return call.daemon.searcher.run({ action: 'search', request, scope }, call);
    }),
  ),
  method('recall.show', 'agent', showFields, (request, call) =>
    guarded(request, { action: 'show', query: request.id }, call, (scope) =>
      call.daemon.searcher.run({ action: 'show', request, scope }, call),
    ),
  ),
];

interface Admitted {
  scope: Scope;
  target: string;
  /** The key is that session's or conversation's own. */
  own: boolean;
}

/** The audit record is written while the search runs, and no answer leaves before it is safe. */
async function guarded<Result>(
  request: RecallScope,
  what: Pick<AuditRecord, 'action' | 'query'>,
  call: Call,
  search: (scope: Scope) => Promise<Result>,
): Promise<Result> {
  const { daemon, access } = call;
  const { session: ref = daemon.sessions.ownedBy(access), cwd, all, file } = request;
  const wide = [all && 'all', cwd && `cwd:${cwd}`, file && `file:${file}`].filter((name) => typeof name === 'string');
  if (wide.length + Number(request.session !== undefined) > 1 || !(wide[0] ?? ref)) {
    throw new OctError('invalid', 'Say where to search with exactly one of session, cwd, all and file.');
  }
  const { scope, target, own } = await (wide[0] ? admitWide(request, wide[0], call) : admitOne(ref!, call)).catch(
    async (error: unknown) => {
      if (hasCode(error, 'forbidden'))
        await audit(daemon, access, { ...what, target: wide[0] ?? ref!, allowed: false });
      throw error;
    },
  );
  const searching = search({ ...scope, helpers: request.helpers });
  searching.catch(() => {});
  if (!own) await audit(daemon, access, { ...what, target, allowed: true });
  return searching;
}

async function admitOne(ref: string, call: Call): Promise<Admitted> {
  const { daemon, access } = call;
  const { session: record, conversation } = await findTarget(call, ref, 'recall');
  const target = record ? record.id : conversation.id;
  const conversations = record ? record.used.map(({ id }) => id) : [target];
  const sessions = Object.fromEntries(conversations.map((id) => [id, target]));
  const own =
    target === daemon.sessions.ownedBy(access) || (access.role === 'conversation' && access.conversation === target);
  return { scope: { homes: homesFor(call), conversations, sessions }, target, own };
}

async function admitWide({ cwd, file }: RecallScope, target: string, call: Call): Promise<Admitted> {
  requireOwner(call, 'A search beyond one session');
  if (file && call.door !== 'socket') {
    throw new OctError('forbidden', "A file is searched only over the local socket; run this on the daemon's machine.");
  }
  if (!path.isAbsolute(cwd ?? file ?? '/')) throw new OctError('invalid', `Give ${cwd ?? file} as an absolute path.`);
  const { records } = call.daemon.sessions;
  const sessions = Object.fromEntries(records.flatMap(({ id, used }) => used.map((each) => [each.id, id])));
  const here = records.filter((record) => cwd !== undefined && liesWithin(record.cwd, cwd));
  const residents = here.flatMap(({ used }) => used.map(({ id }) => id));
  return { scope: { homes: homesFor(call), cwd, residents, file, sessions }, target, own: false };
}
