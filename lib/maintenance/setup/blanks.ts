// Undo removes what it leaves empty. No file shows which of those the user had before, so setup writes them down.
import fs from 'node:fs';
import path from 'node:path';
import { asList, asObject, asObjects, asString, parseJson, type Json } from '../../protocol/json.js';
import type { Blank, ConfigFile } from './config-file.js';

export function readBlanks(record: string, file: ConfigFile): Blank[] {
  return asObjects(read(record)[file.path]).map(({ keys, value }) => ({
    keys: asList(keys).map(asString),
    value: Array.isArray(value) ? [] : {},
  }));
}

/** After an undo, those of its files are forgotten. */
export function recordBlanks(record: string, files: ConfigFile[], undo: boolean): void {
  const changed = files.map((file) => [file.path, undo ? [] : [...readBlanks(record, file), ...file.blanks]] as const);
  const all = Object.entries({ ...read(record), ...Object.fromEntries(changed) });
  const kept = all.filter(([, blanks]) => asList(blanks).length > 0);
  if (kept.length === 0) return fs.rmSync(record, { force: true });
  fs.mkdirSync(path.dirname(record), { recursive: true, mode: 0o700 });
  fs.writeFileSync(record, `${JSON.stringify(Object.fromEntries(kept))}\n`);
}

function read(record: string): Json {
  return asObject(fs.existsSync(record) && parseJson(fs.readFileSync(record, 'utf8')));
}
