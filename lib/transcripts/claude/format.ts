import { asNumber, asObject, asObjects, asString, type Json } from '../../protocol/json.js';
import { describeCall } from '../calls.js';
import { textOf } from '../content.js';
import { type ContextSize, type Format, type Head, timeOf } from '../format.js';
import type { Call, Saying, Surroundings } from '../passage.js';
import { attachmentSayings } from './attachments.js';
import { compaction, isCompaction } from './compaction.js';
import { toolResult } from './outputs.js';
import { promptSayings, summaryOf } from './prompts.js';
import { queuedSayings } from './queue.js';

const CALL_BLOCKS = new Set<unknown>(['tool_use', 'server_tool_use', 'mcp_tool_use']);
const USAGE_FIELDS = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens', 'output_tokens'];

export const claude: Format = {
  head,
  callMarker: 'tool_use"',
  calls,
  sayings,
  compactionMarker: 'ompact',
  isCompaction,
  compaction,
  titleMarker: '-title"',
  title,
  contextSize,
};

function head(record: Json): Head | undefined {
  if (typeof record.cwd !== 'string') return undefined;
  const session = asString(record.sessionId);
  return {
    cwd: record.cwd,
    started: timeOf(record) ?? 0,
    helperOf: record.isSidechain ? session : undefined,
    // A file that goes on from another begins with records that still name it.
    forkOf: asString(asObject(record.forkedFrom).sessionId) || session,
  };
}

function calls(record: Json): [string, Call][] {
  if (record.type !== 'assistant') return [];
  return asObjects(asObject(record.message).content)
    .filter((block) => CALL_BLOCKS.has(block.type))
    .map((block) => [asString(block.id), callOf(block)]);
}

function callOf(block: Json): Call {
  return describeCall(asString(block.name), block.input);
}

function sayings(record: Json, around: Surroundings): Saying[] {
  const found = recordSayings(record, around);
  const uuid = asString(record.uuid);
  found.forEach((saying, index) => {
    if (uuid) saying.key = index === 0 ? uuid : `${uuid}:${index}`;
    if (record.isSidechain) saying.helper = 'step';
  });
  return found;
}

function recordSayings(record: Json, around: Surroundings): Saying[] {
  switch (record.type) {
    case 'assistant':
      return assistantSayings(record, around);
    case 'user':
      return userSayings(record, around);
    case 'attachment':
      return attachmentSayings(asObject(record.attachment), around);
    case 'queue-operation':
      return queuedSayings(record, around);
    default:
      return [];
  }
}

function assistantSayings(record: Json, around: Surroundings): Saying[] {
  const { model, content } = asObject(record.message);
  if (record.isApiErrorMessage || model === '<synthetic>') return [];
  if (typeof content === 'string') return [{ kind: 'reply', text: content }];
  return asObjects(content).flatMap((block): Saying[] => {
    if (block.type === 'text') return [{ kind: 'reply', text: asString(block.text) }];
    if (block.type === 'thinking') {
      return [{ kind: isNarration(record, block) ? 'reply' : 'reasoning', text: asString(block.thinking) }];
    }
    if (!CALL_BLOCKS.has(block.type)) return isResult(block) ? [toolResult(block, undefined, around)] : [];
    const call = around.call(asString(block.id)) ?? callOf(block);
    return [{ kind: 'tool_call', text: call.text, call }];
  });
}

/** Newer models write their notes to the user as thinking. On disk only the signature tells them from reasoning. */
function isNarration(record: Json, block: Json): boolean {
  return 'thinkingDisplay' in record && Buffer.from(asString(block.signature), 'base64').includes('narration');
}

function isResult(block: Json): boolean {
  return asString(block.type).endsWith('tool_result');
}

function userSayings(record: Json, around: Surroundings): Saying[] {
  const { content } = asObject(record.message);
  if (record.isCompactSummary) return [{ kind: 'summary', text: summaryOf(textOf(content)) }];
  const results = asObjects(content).filter(isResult);
  const details = results.length === 1 ? record.toolUseResult : undefined;
  const outputs = results.map((block) => toolResult(block, details, around));
  // A helper's prompt is the argument of the call that started it.
  return record.isMeta || record.isSidechain ? outputs : [...outputs, ...promptSayings(content, around)];
}

function title(record: Json): { text: string; chosen: boolean } | undefined {
  if (record.type === 'custom-title') return { text: asString(record.customTitle), chosen: true };
  return record.type === 'ai-title' ? { text: asString(record.aiTitle), chosen: false } : undefined;
}

function contextSize(record: Json): ContextSize | undefined {
  if (record.isSidechain) return undefined;
  if (record.subtype === 'compact_boundary')
    return { tokens: asNumber(asObject(record.compactMetadata).postTokens) ?? 0 };
  const usage = asObject(record.type === 'assistant' && asObject(record.message).usage);
  const tokens = USAGE_FIELDS.reduce((sum, field) => sum + (asNumber(usage[field]) ?? 0), 0);
  return tokens > 0 ? { tokens } : undefined;
}
