import { existsSync } from 'node:fs';
import { findExecutable } from '../../config/executables.js';
import { octPaths, vendorHomes } from '../../config/paths.js';
import { VENDORS, type Vendor } from '../../protocol/sessions.js';
import { SETUPS } from '../../vendors/setups.js';
import type { ConfigFile } from './config-file.js';
import { readRecord, updateRecord } from './record.js';

/** The vendors whose command is on PATH or whose home folder exists. */
export function presentVendors(env: NodeJS.ProcessEnv): Vendor[] {
  const homes = vendorHomes(env);
  return VENDORS.filter((vendor) => existsSync(homes[vendor]) || findExecutable(vendor, env.PATH ?? '', '/'));
}

/** Edits the vendors' files in memory, and throws before any is saved if one of them cannot be edited. */
export function planSetup(vendors: readonly Vendor[], env: NodeJS.ProcessEnv, { undo = false } = {}): ConfigFile[] {
  const files = vendors.flatMap((vendor) => SETUPS[vendor].edit(env, !undo));
  for (const file of changedFiles(files)) {
    if (undo) file.restore(readRecord(octPaths(env).setup, file).blanks);
    file.render();
  }
  return files;
}

export function changedFiles(files: ConfigFile[]): ConfigFile[] {
  return files.filter(({ changes }) => changes.length > 0);
}

/** Checks that every file is writable before it changes any. */
export function saveAll(files: ConfigFile[], env: NodeJS.ProcessEnv, { undo = false } = {}): void {
  const record = octPaths(env).setup;
  const changed = changedFiles(files);
  for (const file of changed) file.checkWritable();
  // setup.json and the hooks are written first and removed last, so that an interrupted run can be undone.
  if (!undo) updateRecord(record, files, undo);
  else for (const file of files.filter(({ notices }) => notices.length > 0)) updateRecord(record, [file], false);
  for (const file of undo ? files.toReversed() : files) {
    if (changed.includes(file)) file.save();
    if (undo && file.notices.length === 0) updateRecord(record, [file], undo);
  }
}
