import { VENDORS, type Vendor } from '../protocol/sessions.js';
import { claude } from './claude/descriptor.js';
import { codex } from './codex/descriptor.js';
import { copilot } from './copilot/descriptor.js';
import type { Descriptor } from './descriptor.js';
import { gemini } from './gemini/descriptor.js';
import { opencode } from './opencode/descriptor.js';
import { pi } from './pi/descriptor.js';

export const DESCRIPTORS: Record<Vendor, Descriptor> = { claude, codex, opencode, gemini, copilot, pi };

/** The vendors whose agents delete old transcripts. */
export const DELETING_VENDORS = VENDORS.filter((vendor) => DESCRIPTORS[vendor].retentionDays);

/** The names of the agents that oct can run, for a message, joined by "and" or "or". */
export function listLabels(conjunction: 'and' | 'or'): string {
  const labels = Object.values(DESCRIPTORS).flatMap(({ label, protocol }) => (protocol ? label : []));
  return `${labels.slice(0, -1).join(', ')} ${conjunction} ${labels.at(-1)}`;
}
