import { isObject } from './json.js';
import { type Call, displayed } from './passage.js';

const SHELL_TOOLS = new Set([
  'bash',
  'bashoutput',
  'powershell',
  'shell',
  'shell_command',
  'local_shell',
  'container.exec',
  'exec',
  'exec_command',
  'write_stdin',
]);

/** Arguments that steer the vendor's machinery and say nothing of the work. */
const PLUMBING = new Set(['yield_time_ms', 'max_output_tokens', 'timeout_ms', 'timeout']);
const MAX_DEPTH = 32;

const RECALL_TOOL = /^(?:mcp__)?oct(?:__|\.)recall$/;
const RECALL_IN_SCRIPT = /\btools(?:\.|\[["'])mcp__oct__recall\b/;
/** Where a command is run, not merely named: `cat man/oct-recall.1` is no search. */
const RECALL_COMMAND = new RegExp(
  [
    /(?:^|[\n;&|(`]|\bcmd["']?: ?["'`]| -l?c ["']?)[ \t]{0,40}/,
    /(?:(?:\w{1,80}=\S{0,400}|env|exec|time|timeout \w+|command|npx|do|then|else|\S{0,400}node["']?) ){0,8}/,
    /(?:\\?["'][^"'\n]{0,400}\/|\\?["']|[^\s"']{0,400}\/)?/,
    /oct(?:-recall|\\?["']? recall)(?![\w./-])/,
  ]
    .map((part) => part.source)
    .join(''),
);
const RECALL_ROUTE = /\bcurl\b[^\n]{0,800}\/session\/[^\s/]+\/search\b/;

export function describeCall(tool: string, input: unknown): Call {
  const values = displayed(argumentValues(input, 0).join('\n'));
  return { tool, text: values ? `${tool} ${values}` : tool, recall: isRecall(tool, values) };
}

/** What `--tool` may call it: its name, an MCP tool's name without the server, and `shell`. */
export function toolNames(tool: string): string[] {
  const name = tool.toLowerCase();
  if (SHELL_TOOLS.has(name)) return [name, 'shell'];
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
    if (PLUMBING.has(name) && typeof field === 'number') continue;
    const text = argumentValues(field, depth + 1).join(name === 'command' ? ' ' : '\n');
    if (text) values.push(text);
  }
  return values;
}

function isRecall(tool: string, values: string): boolean {
  if (!SHELL_TOOLS.has(tool.toLowerCase())) return RECALL_TOOL.test(tool);
  if (values.includes('/search') && RECALL_ROUTE.test(values)) return true;
  return values.includes('recall') && (RECALL_COMMAND.test(values) || RECALL_IN_SCRIPT.test(values));
}
