import { existsSync } from 'node:fs';
import { findExecutable } from '../../config/executables.js';
import { octPaths, vendorHomes } from '../../config/paths.js';
import { VENDORS, type Vendor } from '../../protocol/sessions.js';
import { SETUPS } from '../../vendors/setups.js';
import type { ConfigFile } from './config-file.js';
import { readRecord, updateRecord } from './record.js';

/** The vendors that this user has: on PATH, or with a home. */
export function presentVendors(env: NodeJS.ProcessEnv): Vendor[] {
  const homes = vendorHomes(env);
  return VENDORS.filter((vendor) => existsSync(homes[vendor]) || findExecutable(vendor, env.PATH ?? '', '/'));
}

/** The vendors' files with their changes. Each is known to take them, so none is saved before another is refused. */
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

/** All are known to be writable before any is changed. */
export function saveAll(files: ConfigFile[], env: NodeJS.ProcessEnv, { undo = false } = {}): void {
  const record = octPaths(env).setup;
  const changed = changedFiles(files);
  for (const file of changed) file.checkWritable();
  // The record and the hooks outlast the other changes at both ends, so a run that was cut short can be undone.
  if (!undo) updateRecord(record, files, undo);
  else for (const file of files.filter(({ notices }) => notices.length > 0)) updateRecord(record, [file], false);
  for (const file of undo ? files.toReversed() : files) {
    if (changed.includes(file)) file.save();
    if (undo && file.notices.length === 0) updateRecord(record, [file], undo);
  }
}
