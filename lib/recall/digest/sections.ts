// The five parts of a digest: what each line says, and which lines matter most when space is short.
import path from 'node:path';
import { oneLine } from '../../protocol/plain-text.js';
import type { Quote, Run } from './activity.js';
import { plainCommand, unmendedFailures } from './commands.js';
import type { Section } from './layout.js';

/** Anything shorter is mostly "yes" or "go on". */
const BRIEF_REQUEST_CHARACTERS = 25;
const LATEST_REQUESTS = 3;

/** The first and the last request get more room, since they are the task and its current state. */
export function requestsSection(requests: Quote[]): Section {
  const last = requests.length - 1;
  const lines = requests.map(({ id, text }, index) => {
    const isMinor = text.length < BRIEF_REQUEST_CHARACTERS && last - index >= LATEST_REQUESTS;
    const scale = index === 0 ? 4 : index === last ? 2 : 1;
    return {
      id,
      text: (width: number) => oneLine(text, scale * width),
      priority: index === 0 ? requests.length : index - (isMinor ? requests.length : 0),
    };
  });
  return { heading: 'What the user asked, oldest first', lines, weight: 42, minWidth: 120, maxWidth: 750 };
}

export function filesSection(runs: Run[]): Section {
  const files = new Map<string, { id: string; added: number; removed: number; edits: number }>();
  const workspace = soleWorkspace(runs);
  for (const { id, callId, cwd, kind, changes, outcome } of runs) {
    // A script that writes a file and then fails its tests has still written the file.
    if (outcome !== 'ok' && !(outcome === 'failed' && kind === 'command')) continue;
    for (const change of changes) {
      const file = withoutWorkspace(/^[/~]/.test(change.path) ? change.path : path.join(cwd, change.path), workspace);
      const { added = 0, removed = 0, edits = 0 } = files.get(file) ?? {};
      files.delete(file);
      files.set(file, {
        id: callId ?? id,
        added: added + change.added,
        removed: removed + change.removed,
        edits: edits + 1,
      });
    }
  }
  const lines = [...files].map(([file, { id, added, removed, edits }], index) => ({
    id,
    text: (width: number) =>
      `${endOf(oneLine(file), width)} +${added} -${removed}${edits > 1 ? ` in ${edits} edits` : ''}`,
    priority: index,
  }));
  return { heading: 'Files changed, latest last', lines, weight: 18, minWidth: 80, maxWidth: 200 };
}

/** A command that was run again is more likely to be needed again, and one that only looks at files is least so. */
export function commandsSection(runs: Run[]): Section {
  const commands = new Map<string, { run: Run; command: string; times: number }>();
  const workspace = soleWorkspace(runs);
  for (const run of runs) {
    if (run.command === undefined || run.kind === 'edit') continue;
    const command = plainCommand(run);
    const key = `${run.cwd}\n${command}`;
    const times = (commands.get(key)?.times ?? 0) + 1;
    commands.delete(key);
    commands.set(key, { run, command, times });
  }
  const lines = [...commands.values()].map(({ run, command, times }, index) => ({
    id: run.id,
    text: (width: number) =>
      `${outcomeText(run)}${times > 1 ? `, ${times} runs` : ''}: ${oneLine(withoutWorkspace(command, workspace), width)}`,
    priority: (index + 1) / commands.size + (run.kind === 'command' ? Math.log2(times) / 2 : -1),
  }));
  return { heading: 'Commands and their last outcome, latest last', lines, weight: 18, minWidth: 80, maxWidth: 240 };
}

export function failuresSection(runs: Run[]): Section {
  const workspace = soleWorkspace(runs);
  const lines = unmendedFailures(runs).map((run, index) => {
    const attempt = withoutWorkspace(run.command === undefined ? run.title : plainCommand(run), workspace);
    const error = withoutWorkspace(run.error || outcomeText(run), workspace);
    return {
      id: run.id,
      text: (width: number) => `${oneLine(attempt, width)} => ${oneLine(error, width)}`,
      priority: index,
    };
  });
  return { heading: 'Failures that no later run mended', lines, weight: 12, minWidth: 80, maxWidth: 200 };
}

/** Items that are done are the first to be left out. */
export function planSection(plan: Quote | undefined): Section {
  const items = plan?.text.split('\n').filter((item) => item.trim() !== '') ?? [];
  const lines = items.map((item, index) => ({
    id: plan!.id,
    text: (width: number) => oneLine(item, width),
    priority: item.startsWith('[x]') ? index - 2 * items.length : -index,
  }));
  return { heading: 'The latest plan', lines, weight: 14, minWidth: 100, maxWidth: 300 };
}

function outcomeText({ outcome, exitCode }: Run): string {
  return outcome === 'failed' && exitCode ? `failed (exit ${exitCode})` : outcome;
}

/** Paths are shown from the workspace, unless the digest covers several. */
function soleWorkspace(runs: Run[]): string | undefined {
  return runs.every(({ cwd }) => cwd === runs[0]!.cwd) ? runs[0]?.cwd : undefined;
}

function withoutWorkspace(text: string, workspace: string | undefined): string {
  if (!workspace) return text;
  return text.replace(/[^\s"'=]+/g, (word) =>
    word.startsWith(`${workspace}/`) ? word.slice(workspace.length + 1) || '.' : word,
  );
}

function endOf(text: string, width: number): string {
  return text.length <= width ? text : `…${text.slice(1 - width)}`;
}
