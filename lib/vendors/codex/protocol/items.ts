import { asObjects, asString, type Json } from '../../../protocol/json.js';

/** What the agent is doing, if the item is a tool call. */
export function describeWork(item: Json): string | undefined {
  switch (item.type) {
    case 'commandExecution':
      return `Running ${typedCommand(item.command)}`;
    case 'fileChange':
      return `Editing ${changedFiles(item)}`;
    case 'mcpToolCall':
      return `Using ${asString(item.server)}: ${asString(item.tool)}`;
    case 'dynamicToolCall':
      return `Using ${asString(item.tool)}`;
    case 'webSearch':
      return `Searching the web for ${asString(item.query)}`;
    case 'imageView':
      return `Reading ${asString(item.path)}`;
    case 'imageGeneration':
      return 'Making an image';
    case 'sleep':
      return 'Waiting';
    case 'collabAgentToolCall':
      return item.tool === 'wait' ? 'Waiting for a helper' : 'Directing a helper';
    case 'subAgentActivity':
      return item.kind === 'started' ? `Asking a helper: ${asString(item.agentPath).split('/').at(-1)}` : undefined;
    default:
      return undefined;
  }
}

/** The command without Codex's `sh -c` wrapper, if that can be removed without changing its meaning. */
export function typedCommand(command: unknown): string {
  const [, quoted, bare] = /^(?:\/usr)?\/bin\/(?:ba|z)?sh -l?c (?:'([^']*)'|([\w./-]+))$/.exec(asString(command)) ?? [];
  return quoted ?? bare ?? asString(command);
}

function changedFiles(item: Json): string {
  return asObjects(item.changes)
    .map(({ path }) => asString(path))
    .join(', ');
}
