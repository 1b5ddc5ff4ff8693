import type { Vendor } from '../protocol/sessions.js';
import type { TranscriptFormat } from '../transcripts/format.js';
import type { TranscriptLayout } from '../transcripts/layout.js';
import { claudeFormat } from './claude/transcript/format.js';
import { claudeLayout } from './claude/transcript/layout.js';
import { codexFormat } from './codex/transcript/format.js';
import { codexLayout } from './codex/transcript/layout.js';

/** Where each vendor keeps its transcripts, and how their records are read. */
export const TRANSCRIPTS: Record<Vendor, { layout: TranscriptLayout; format: TranscriptFormat }> = {
  claude: { layout: claudeLayout, format: claudeFormat },
  codex: { layout: codexLayout, format: codexFormat },
};
