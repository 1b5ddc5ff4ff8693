import { asObject, asString, isObject } from '../protocol/json.js';
import { withoutSearches } from './own-searches.js';
import { type Call, type CallKind, displayed } from './passage.js';

/** These arguments control how a tool runs and say nothing about the work, so they are not searched. */
const CONTROL_ARGUMENTS = new Set(['yield_time_ms', 'max_output_tokens', 'timeout_ms', 'timeout']);
const MAX_DEPTH = 32;
const RECALL_TOOL = /^(?:mcp__?)?oct(?:__|[._-])recall$/;

export function describeCall(tool: string, input: unknown, kind: CallKind = 'other', id = ''): Call {
  const values = displayed(argumentValues(input, 0).join('\n'));
  const call: Call = { id, tool, kind, text: values ? `${tool} ${values}` : tool, recall: RECALL_TOOL.test(tool) };
  if (kind !== 'command') return call;
  const script = displayed(scriptOf(input));
  call.command = script;
  if (!values.includes('recall') && !values.includes('/search')) return call;
  const rest = withoutSearches(script);
  if (rest === script) return call;
  return rest
    ? { ...call, text: call.text.replace(script, () => rest), command: rest, alsoSearches: true }
    : { ...call, recall: true };
}

/** A shell tool's command, without the shell that runs it. */
export function scriptOf(input: unknown): string {
  const { command, cmd, chars } = asObject(input);
  const script = command ?? cmd ?? chars ?? input;
  if (!Array.isArray(script)) return asString(script);
  return script.length === 3 && /^-l?c$/.test(asString(script[1]))
    ? asString(script[2])
    : script.map(asString).join(' ');
}

/** The names by which `--tool` selects a call: the tool's own, an MCP tool's without its server, and `shell`. */
export function toolNames({ tool, kind }: Call): string[] {
  const name = tool.toLowerCase();
  if (kind === 'command') return [name, 'shell'];
  return name.startsWith('mcp__') ? [name, name.slice(name.lastIndexOf('__') + 2)] : [name];
}

function argumentValues(value: unknown, depth: number): string[] {
  if (typeof value === 'string') return value ? [value] : [];
  if (typeof value === 'number') return [String(value)];
  if (depth === MAX_DEPTH) return [];
  if (Array.isArray(value)) return value.flatMap((item) => argumentValues(item, depth + 1));
  const values: string[] = [];
  if (!isObject(value)) return values;
  for (const name in value) {
    const field = value[name];
    if (CONTROL_ARGUMENTS.has(name) && typeof field === 'number') continue;
    const text = argumentValues(field, depth + 1).join(name === 'command' ? ' ' : '\n');
    if (text) values.push(text);
  }
  return values;
}
