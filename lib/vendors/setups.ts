import { findHooks } from '../maintenance/setup/entries.js';
import type { Vendor } from '../protocol/sessions.js';
import { claudeSetup } from './claude/setup.js';
import { codexSetup } from './codex/setup.js';
import { DESCRIPTORS } from './descriptors.js';
import type { VendorSetup } from './setup.js';

export const SETUPS: Partial<Record<Vendor, VendorSetup>> = { claude: claudeSetup, codex: codexSetup };

export const DAY_MS = 86_400_000;

/** Whether "oct setup" has added its hooks in this home. An agent runs no hook from a file that cannot be read. */
export function isSetUp(vendor: Vendor, home: string): boolean {
  try {
    const hooks = SETUPS[vendor]?.readHooks(home);
    return hooks !== undefined && findHooks(hooks).length > 0;
  } catch {
    return false;
  }
}

/** How long the agent keeps a transcript after its last change. */
export function retentionMs(vendor: Vendor, home: string): number {
  return (SETUPS[vendor]?.retentionDays?.(home) ?? DESCRIPTORS[vendor].retentionDays?.default ?? Infinity) * DAY_MS;
}
