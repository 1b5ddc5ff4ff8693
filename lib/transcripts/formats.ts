import type { Vendor } from '../protocol/sessions.js';
import { claude } from './claude/format.js';
import { codex } from './codex/format.js';
import type { Format } from './format.js';

export const FORMATS: Record<Vendor, Format> = { claude, codex };
