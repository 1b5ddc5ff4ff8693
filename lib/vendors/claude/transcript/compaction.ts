import { asNumber, asObject, asString, type Json } from '../../../protocol/json.js';
import { textOf } from '../../../transcripts/content.js';
import type { CompactionDetails } from '../../../transcripts/format.js';
import { summaryOf } from './summary.js';

export function isCompaction(record: Json): boolean {
  return !record.isSidechain && (record.subtype === 'compact_boundary' || !!record.isCompactSummary);
}

/** A boundary is followed by its summary. The oldest versions write only the summary. */
export function compaction(
  record: Json,
  earlier: Iterable<Json>,
  later: Iterable<Json>,
): CompactionDetails | undefined {
  if (record.isCompactSummary && otherHalf(earlier)?.subtype === 'compact_boundary') return undefined;
  const told = record.isCompactSummary ? record : otherHalf(later);
  const { trigger, preTokens, postTokens } = asObject(record.compactMetadata);
  return {
    key: asString(record.uuid),
    trigger: trigger === 'manual' ? 'manual' : 'auto',
    tokensBefore: asNumber(preTokens),
    tokensAfter: asNumber(postTokens),
    summary: summaryOf(textOf(asObject(told?.message).content)),
  };
}

function otherHalf(records: Iterable<Json>): Json | undefined {
  for (const record of records) {
    if (isCompaction(record)) return record;
    if (record.type === 'assistant') break;
  }
  return undefined;
}
