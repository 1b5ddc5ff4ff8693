import { VENDORS, type Vendor } from '../protocol/sessions.js';
import { claude } from './claude/descriptor.js';
import { codex } from './codex/descriptor.js';
import type { Descriptor } from './descriptor.js';

export const DESCRIPTORS: Record<Vendor, Descriptor> = { claude, codex };

/** The vendors whose agents delete old transcripts. */
export const DELETING_VENDORS = VENDORS.filter((vendor) => DESCRIPTORS[vendor].retentionDays);

/** The names of all agents for a message, joined by "and" or "or". */
export function listLabels(conjunction: 'and' | 'or'): string {
  const labels = Object.values(DESCRIPTORS).map(({ label }) => label);
  return `${labels.slice(0, -1).join(', ')} ${conjunction} ${labels.at(-1)}`;
}
