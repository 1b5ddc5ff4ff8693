import { existsSync } from 'node:fs';
import path from 'node:path';
import { findExecutable } from '../../config/executables.js';
import { ownProgram } from '../../config/installation.js';
import { octPaths, VENDOR_HOME_VARIABLES, vendorHomes } from '../../config/paths.js';
import { VENDORS, type Vendor } from '../../protocol/sessions.js';
import { shellLine } from '../../config/shell-line.js';
import { editClaude } from './claude.js';
import { editCodex } from './codex.js';
import type { ConfigFile } from './config-file.js';
import { readRecord, updateRecord } from './record.js';

const EDITORS = { claude: editClaude, codex: editCodex };

/** The vendors that this user has: on PATH, or with a home. */
export function presentVendors(env: NodeJS.ProcessEnv): Vendor[] {
  const homes = vendorHomes(env);
  return VENDORS.filter((vendor) => existsSync(homes[vendor]) || findExecutable(vendor, env.PATH ?? '', '/'));
}

/** The files that would change. Each is known to take its changes, so none is saved before another is refused. */
export function planSetup(vendors: readonly Vendor[], env: NodeJS.ProcessEnv, { undo = false } = {}): ConfigFile[] {
  const files = vendors.flatMap((vendor) => EDITORS[vendor](env, !undo)).filter(({ changes }) => changes.length > 0);
  for (const file of files) {
    if (undo) file.restore(readRecord(octPaths(env).setup, file).blanks);
    file.render();
  }
  return files;
}

/** All are known to be writable before any is changed. */
export function saveAll(files: ConfigFile[], env: NodeJS.ProcessEnv, { undo = false } = {}): void {
  for (const file of files) file.checkWritable();
  // The record outlasts the changes at both ends, so that a run which was cut short can still be undone.
  if (!undo) updateRecord(octPaths(env).setup, files, undo);
  for (const file of files) {
    file.save();
    if (undo) updateRecord(octPaths(env).setup, [file], undo);
  }
}

/** It needs neither PATH nor the variables of a login. It runs often, as a laptop sleeps through a nightly job. */
export function archiveCronLine(env: NodeJS.ProcessEnv): string {
  const names = ['OCT_HOME', ...Object.values(VENDOR_HOME_VARIABLES)].filter((name) => env[name]);
  const homes = Object.fromEntries(names.map((name) => [name, path.resolve(env[name]!)]));
  return `17 * * * * ${shellLine(homes, ownProgram('oct-archive', 'keep', '--quiet')).replaceAll('%', '\\%')}`;
}
