import { asObject, asString, type Json, parseJson } from '../../../protocol/json.js';
import type { Call } from '../../../transcripts/passage.js';
import { toolCall, webSearch } from './tools.js';

const NOTHING: Json = {};

/** An item is something that the model received or produced. In the oldest rollouts the record itself is the item. */
export function itemOf(record: Json): Json {
  if (record.type === 'response_item') return asObject(record.payload);
  return 'payload' in record ? NOTHING : record;
}

export function eventOf(record: Json): Json {
  return record.type === 'event_msg' ? asObject(record.payload) : NOTHING;
}

export function isOutput(item: Json): boolean {
  return (
    item.type === 'function_call_output' ||
    item.type === 'custom_tool_call_output' ||
    item.type === 'local_shell_call_output'
  );
}

export function callIdOf(item: Json): string {
  return asString(item.call_id) || asString(item.id);
}

export function callOf(item: Json): Call | undefined {
  const id = callIdOf(item);
  switch (item.type) {
    case 'function_call':
      return toolCall(toolOf(item), parseJson(asString(item.arguments)) ?? item.arguments, id);
    case 'custom_tool_call':
      return toolCall(toolOf(item), item.input, id);
    case 'local_shell_call':
      return toolCall('shell', { command: asObject(item.action).command }, id);
    case 'web_search_call':
      return webSearch(asObject(item.action), id);
    case 'tool_search_call':
      return toolCall('tool_search', item.arguments, id);
    case 'image_generation_call':
      return toolCall('image_generation', item.revised_prompt, id);
    default:
      return undefined;
  }
}

/** An MCP tool is named `mcp__SERVER__TOOL`, as for other vendors, so that one filter finds it everywhere. */
function toolOf(item: Json): string {
  const namespace = asString(item.namespace);
  return namespace.startsWith('mcp__')
    ? `${namespace.replace(/__$/, '')}__${asString(item.name)}`
    : asString(item.name);
}
