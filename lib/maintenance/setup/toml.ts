import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import { isObject } from '../../protocol/json.js';
import type { ConfigFormat, Table } from './config-file.js';

/**
 * Keeps comments and layout: a table is edited line by line, removed whole or appended. A file without a final newline
 * stays without one.
 */
export const toml: ConfigFormat = {
  name: 'TOML',
  parse: parseToml,
  render(given, data, changed, lineEnd) {
    const ended = given === '' || given.endsWith('\n');
    let text = ended ? given : given + lineEnd;
    for (const keys of changed) {
      const table = at(data, keys);
      const edited = table === undefined ? undefined : withEditedLines(text, keys, data);
      text = edited ?? withoutTable(text, keys);
      if (edited !== undefined || table === undefined) continue;
      const gap = text === '' ? '' : '\n';
      const lines = stringify(keys.reduceRight((inner, key) => ({ [key]: inner }), table)).trim();
      text += `${gap}${lines}\n`.replaceAll('\n', lineEnd);
    }
    if (!isDeepStrictEqual(settingsOf(parseOrNothing(text)), settingsOf(data))) {
      const keys = [...new Set(changed.map(([key]) => key))].join(' or ');
      throw new Error(`writes ${keys} inline, where oct cannot edit it safely; give each a [table] heading`);
    }
    return ended ? text : text.replace(/\r?\n$/, '');
  },
};

function parseToml(text: string): Table {
  return parse(text, { integersAsBigInt: 'asNeeded' });
}

function parseOrNothing(text: string): Table | undefined {
  try {
    return parseToml(text);
  } catch {
    return undefined;
  }
}

function at(data: unknown, keys: string[]): unknown {
  return keys.reduce((table, key) => (isObject(table) ? table[key] : undefined), data);
}

/** Changes or removes the table's lines whose values differ in `data`. Returns undefined if lines must be added. */
function withEditedLines(text: string, keys: string[], data: Table): string | undefined {
  let heading: string[] = [];
  const lines = text.split(/(?<=\n)/).map((line) => {
    const parsed = parseOrNothing(line) ?? {};
    if (/^\s*\[/.test(line)) heading = keysOf(parsed);
    const [name] = Object.keys(parsed);
    if (name === undefined || isObject(parsed[name]) || keys.some((key, depth) => heading[depth] !== key)) return line;
    const value = at(data, [...heading, name]);
    if (isDeepStrictEqual(value, parsed[name])) return line;
    return value === undefined ? '' : line.replace(/^.*/, () => stringify({ [name]: value }).trim());
  });
  const edited = lines.join('');
  const isRight = isDeepStrictEqual(settingsOf(at(parseOrNothing(edited), keys)), settingsOf(at(data, keys)));
  return isRight ? edited : undefined;
}

/** The keys that a parsed heading names. */
function keysOf(heading: unknown): string[] {
  const [key, inner] = (isObject(heading) && Object.entries(heading)[0]) || [];
  return key === undefined ? [] : [key, ...keysOf(inner)];
}

/** Removes a table, the tables inside it and the blank line above each, but keeps comments. */
function withoutTable(text: string, keys: string[]): string {
  const kept: string[] = [];
  let cutting = false;
  let pending: string[] = [];
  for (const line of text.split(/(?<=\n)/)) {
    const heading = /^\s*\[/.test(line) ? parseOrNothing(line) : undefined;
    if (heading) cutting = at(heading, keys) !== undefined;
    if (/^\s*(?:#|$)/.test(line)) {
      pending.push(line);
      continue;
    }
    if (cutting && pending.at(-1)?.trim() === '') pending.pop();
    kept.push(...pending, cutting ? '' : line);
    pending = [];
  }
  return [...kept, ...pending].join('').replace(/^\r?\n(?=\S)/, (blank) => (text.startsWith(blank) ? blank : ''));
}

/** Maps the path of each setting to its value. Empty tables are left out. */
function settingsOf(value: unknown, path = ''): Map<string, string> {
  if (typeof value !== 'object' || value === null || value instanceof Date) {
    return new Map([[path, value instanceof Date ? String(value.getTime()) : String(value as string)]]);
  }
  return new Map(Object.entries(value).flatMap(([key, inner]) => [...settingsOf(inner, `${path}\n${key}`)]));
}
