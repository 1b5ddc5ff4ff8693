// What undo must know and no vendor's file shows, so setup writes it down.
import fs from 'node:fs';
import { asList, asObject, asObjects, asString, parseJson, type Json } from '../../protocol/json.js';
import type { Blank, ConfigFile } from './config-file.js';
import { replaceFile } from './replace-file.js';

interface Recorded {
  /** Undo removes what it leaves empty, but for these, which the user had before. */
  blanks: Blank[];
  /** The rules that setup added. One that the user wrote looks the same. */
  rules: string[];
}

export function readRecord(record: string, file: ConfigFile): Recorded {
  const { blanks, rules } = asObject(read(record)[file.path]);
  return {
    blanks: asObjects(blanks).map(({ keys, value, text }) => ({
      keys: asList(keys).map(asString),
      value: Array.isArray(value) ? [] : {},
      text: typeof text === 'string' ? text : undefined,
    })),
    rules: asList(rules).map(asString),
  };
}

/** After an undo, its files are forgotten. */
export function updateRecord(record: string, files: ConfigFile[], undo: boolean): void {
  const all = { ...read(record) };
  for (const file of files) {
    const { blanks, rules } = readRecord(record, file);
    blanks.push(...file.blanks);
    rules.push(...file.changes.map(({ value }) => value).filter((value) => typeof value === 'string'));
    if (undo || blanks.length + rules.length === 0) delete all[file.path];
    else all[file.path] = { blanks, rules };
  }
  if (Object.keys(all).length === 0) return fs.rmSync(record, { force: true });
  replaceFile(record, `${JSON.stringify(all)}\n`);
}

function read(record: string): Json {
  return asObject(fs.existsSync(record) && parseJson(fs.readFileSync(record, 'utf8')));
}
