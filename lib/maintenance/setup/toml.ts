import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import { isObject } from '../../protocol/json.js';
import type { Format, Table } from './config-file.js';

/**
 * Comments and layout stay, since only whole tables are cut out of the text or added to its end. A file whose last
 * line has no line end keeps that habit.
 */
export const toml: Format = {
  name: 'TOML',
  parse: parseToml,
  render(given, data, changed, lineEnd) {
    const ended = given === '' || given.endsWith('\n');
    let text = ended ? given : given + lineEnd;
    for (const keys of changed) {
      text = withoutTable(text, keys);
      const table = at(data, keys);
      if (table === undefined) continue;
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

/** Cuts out a table, the tables inside it and the blank line above each. Comments stay. */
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

/** Every setting by its path. A table with nothing in it sets nothing. */
function settingsOf(value: unknown, path = ''): Map<string, string> {
  if (typeof value !== 'object' || value === null || value instanceof Date) {
    return new Map([[path, value instanceof Date ? String(value.getTime()) : String(value as string)]]);
  }
  return new Map(Object.entries(value).flatMap(([key, inner]) => [...settingsOf(inner, `${path}\n${key}`)]));
}
