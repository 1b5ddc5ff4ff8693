import { asObject, asObjects, asString, type Json } from '../../protocol/json.js';
import type { Turn } from '../format.js';
import { isResult } from './outputs.js';
import { isPrompt } from './prompts.js';

/** How many records of bookkeeping may lie between two of the conversation. */
const MAX_BOOKKEEPING = 50;

/** Each record names its parent. The results of parallel calls share parents too, so only prompts count. */
export function turn(record: Json, earlier: Iterable<Json>): Turn | undefined {
  if (record.type !== 'user' || record.isSidechain || record.isCompactSummary) return undefined;
  const { content } = asObject(record.message);
  if (asObjects(content).some(isResult)) return undefined;
  const previous = previousRecord(earlier);
  // The first prompt has no parent, and neither has one that replaces it. In a file without links, none has.
  const isRoot = record.parentUuid === null && (!previous || typeof previous.parentUuid === 'string');
  return {
    id: asString(record.uuid) || undefined,
    parent: isRoot ? '' : asString(record.parentUuid) || undefined,
    previous: asString(previous?.uuid),
    typed: !record.isMeta && isPrompt(content),
  };
}

function previousRecord(earlier: Iterable<Json>): Json | undefined {
  let looked = 0;
  for (const record of earlier) {
    if ('parentUuid' in record && !record.isSidechain) return record;
    if (++looked === MAX_BOOKKEEPING) break;
  }
  return undefined;
}
