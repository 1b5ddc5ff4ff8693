import { stripControls } from '../../protocol/plain-text.js';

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

/** Styles text if the stream takes colour. Outside text must have been through `stripControls`. */
export type Paint = (style: Style, text: string) => string;

export function painter(when: string | undefined, stream: NodeJS.WriteStream = process.stdout): Paint {
  const wanted = when === 'always' || (when !== 'never' && stream.isTTY && !process.env.NO_COLOR);
  if (!wanted || (process.env.TERM === 'dumb' && when !== 'always')) return (_style, text) => text;
  return (style, text) => `\x1b[${STYLES[style][0]}m${text}\x1b[${STYLES[style][1]}m`;
}

/** A result, as it is: outside text in it must have been through `stripControls`. */
export function print(line: string): void {
  if (unwritten === '') queueMicrotask(flush);
  unwritten += `${line}\n`;
}

/** Lines printed together go out in one write. */
export function flush(): void {
  if (unwritten !== '') process.stdout.write(unwritten);
  unwritten = '';
}

export function printRecord(record: object): void {
  print(JSON.stringify(record));
}

/** Anything that is not a result. */
export function tell(line: string): void {
  flush();
  process.stderr.write(`${stripControls(line)}\n`);
}

/** A line on a terminal that is rewritten in place, and taken away with `''`. Elsewhere it is never shown. */
export function showProgress(line: string): void {
  flush();
  const { isTTY, columns } = process.stderr;
  if (isTTY) process.stderr.write(`\r\x1b[K\x1b[?7l${stripControls(line).slice(0, columns || undefined)}\x1b[?7h`);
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
