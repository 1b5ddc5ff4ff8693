import { asObject, asObjects, asString, type Json } from '../../protocol/json.js';
import { fileDiff, hunk } from '../vendor/diff.js';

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

/** Without the system shell's call around it, where that can be taken off exactly. */
export function typedCommand(command: unknown): string {
  const [, quoted, bare] = /^(?:\/usr)?\/bin\/(?:ba|z)?sh -l?c (?:'([^']*)'|([\w./-]+))$/.exec(asString(command)) ?? [];
  return quoted ?? bare ?? asString(command);
}

export function changedFiles(item: Json): string {
  return asObjects(item.changes)
    .map(({ path }) => asString(path))
    .join(', ');
}

/** The `diff` of an added or a deleted file is its plain content. */
export function changeDiff(item: Json): string {
  const diffs = asObjects(item.changes).map((change) => {
    const { type, move_path: moved } = asObject(change.kind);
    const [file, diff] = [asString(change.path), asString(change.diff)];
    if (type === 'add') return fileDiff(hunk('', diff), '/dev/null', file);
    if (type === 'delete') return fileDiff(hunk(diff, ''), file, '/dev/null');
    return fileDiff(diff, file, asString(moved) || file);
  });
  return diffs.join('\n');
}
