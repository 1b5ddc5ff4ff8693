import { stripControls } from '../../protocol/plain-text.js';
import { Outlet } from './outlet.js';

const WRITE_CHARACTERS = 64 * 1024;

const [stdout, stderr] = [new Outlet(1), new Outlet(2)];
let unwritten = '';

const STYLES = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  magenta: [35, 39],
  cyan: [36, 39],
} as const;

export type Style = keyof typeof STYLES;

/** Styles text if stdout takes colour. Outside text must have been through `stripControls`. */
export type Paint = (style: Style, text: string) => string;

export function takesColor(when: string | undefined): boolean {
  if (when === 'always' || when === 'never') return when === 'always';
  return stdout.terminal !== undefined && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}

export function painter(when: string | undefined): Paint {
  if (!takesColor(when)) return (_style, text) => text;
  return (style, text) => `\x1b[${STYLES[style][0]}m${text}\x1b[${STYLES[style][1]}m`;
}

/** A result, as it is: outside text in it must have been through `stripControls`. */
export function print(line: string): void {
  if (unwritten === '') void Promise.resolve().then(flushOrFail);
  unwritten += `${line}\n`;
  if (unwritten.length > WRITE_CHARACTERS) flush();
}

/** Lines printed together go out in one write. */
function flush(): void {
  const text = unwritten;
  unwritten = '';
  if (text !== '') stdout.write(text);
}

/** Node would report a rejection only after the command had exited with success. `queueMicrotask` is slow to load. */
function flushOrFail(): void {
  try {
    flush();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}

export function whenReaderLeaves(listener: () => void): void {
  stdout.onReaderGone = listener;
}

/** For a command that must go on talking to the daemon while a pager sits on its output. */
export function bufferOutput(): void {
  stdout.buffer();
}

/** Resolves once all that was printed has left the process. */
export async function finishOutput(): Promise<void> {
  flush();
  await stdout.drained();
  await stderr.drained();
}

export function printRecord(record: object): void {
  print(JSON.stringify(record));
}

/** Anything that is not a result. */
export function tell(line: string): void {
  flush();
  stderr.write(`${stripControls(line)}\n`);
}

/** A line on a terminal that is rewritten in place, and taken away with `''`. Elsewhere it is never shown. */
export function showProgress(line: string): void {
  flush();
  const { terminal } = stderr;
  terminal?.write(`\r\x1b[K\x1b[?7l${stripControls(line).slice(0, terminal.columns || undefined)}\x1b[?7h`);
}

/** Lines with the cells in columns. The last cell of a row is not padded. */
export function tabulate(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]!))
      .join('  ')
      .trimEnd(),
  );
}
