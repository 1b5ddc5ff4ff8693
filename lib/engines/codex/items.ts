import { fields, objects, string, type Fields } from '../json.js';
import { fileDiff, hunk } from '../vendor/diff.js';

/** What the agent is doing, if the item is a tool call. */
export function describeWork(item: Fields): string | undefined {
  switch (item.type) {
    case 'commandExecution':
      return `Running ${typedCommand(item.command)}`;
    case 'fileChange':
      return `Editing ${changedFiles(item)}`;
    case 'mcpToolCall':
      return `Using ${string(item.server)}: ${string(item.tool)}`;
    case 'dynamicToolCall':
      return `Using ${string(item.tool)}`;
    case 'webSearch':
      return `Searching the web for ${string(item.query)}`;
    case 'imageView':
      return `Reading ${string(item.path)}`;
    case 'imageGeneration':
      return 'Making an image';
    case 'sleep':
      return 'Waiting';
    case 'collabAgentToolCall':
      return item.tool === 'wait' ? 'Waiting for a helper' : 'Directing a helper';
    case 'subAgentActivity':
      return item.kind === 'started' ? `Asking a helper: ${string(item.agentPath).split('/').at(-1)}` : undefined;
    default:
      return undefined;
  }
}

/** Without the system shell's call around it, where that can be taken off exactly. */
export function typedCommand(command: unknown): string {
  const [, quoted, bare] = /^(?:\/usr)?\/bin\/(?:ba|z)?sh -l?c (?:'([^']*)'|([\w./-]+))$/.exec(string(command)) ?? [];
  return quoted ?? bare ?? string(command);
}

export function changedFiles(item: Fields): string {
  return objects(item.changes)
    .map(({ path }) => string(path))
    .join(', ');
}

/** The `diff` of an added or a deleted file is its plain content. */
export function changeDiff(item: Fields): string {
  const diffs = objects(item.changes).map((change) => {
    const { type, move_path: moved } = fields(change.kind);
    const [file, diff] = [string(change.path), string(change.diff)];
    if (type === 'add') return fileDiff(hunk('', diff), '/dev/null', file);
    if (type === 'delete') return fileDiff(hunk(diff, ''), file, '/dev/null');
    return fileDiff(diff, file, string(moved) || file);
  });
  return diffs.join('\n');
}
