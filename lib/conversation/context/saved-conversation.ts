// The fields of a session's record that one occasion changes, for the `update` of a commit.
import type { SavedConversation, SessionRecord } from '../../store/session-record.js';

/** An update to an engine's saved conversation, if it has one. */
export function withConversation(
  record: SessionRecord,
  engine: string,
  fields: Partial<SavedConversation>,
): Partial<SessionRecord> {
  const saved = record.conversations[engine];
  return saved ? { conversations: { ...record.conversations, [engine]: { ...saved, ...fields } } } : {};
}

export function without<Value>(table: Record<string, Value>, key: string): Record<string, Value> {
  return Object.fromEntries(Object.entries(table).filter(([name]) => name !== key));
}

/** After a compaction the old reading is wrong, and the engine's next one replaces it. */
export function afterCompaction(record: SessionRecord, engine: string): Partial<SessionRecord> {
  return {
    ...withConversation(record, engine, { compactedAt: record.conversations[engine]?.cursor }),
    contextPercent: without(record.contextPercent, engine),
    warnedAt: undefined,
  };
}

/** Part of the commit that ends any work of oct's: what the transcript holds up to now was not said in a terminal. */
export function ownUntilNow(record: SessionRecord, engine: string, cursor?: number): Partial<SessionRecord> {
  return withConversation(record, engine, {
    synced: new Date().toISOString(),
    ...(cursor !== undefined && { cursor }),
  });
}
