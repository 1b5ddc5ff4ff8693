import type { Vendor } from '../protocol/sessions.js';
import type { TranscriptFormat } from '../transcripts/format.js';
import type { TranscriptLayout } from '../transcripts/layout.js';
import { claudeFormat } from './claude/transcript/format.js';
import { claudeLayout } from './claude/transcript/layout.js';
import { latestInRollout } from './codex/note.js';
import { codexFormat } from './codex/transcript/format.js';
import { codexLayout } from './codex/transcript/layout.js';

interface VendorTranscripts {
  layout: TranscriptLayout;
  format: TranscriptFormat;
  /**
   * For an agent that does not run its hook exactly once after each compaction. Says whether a compaction or oct's note
   * came last in a transcript, and gives undefined for another vendor's transcript.
   */
  lastCompactionOrNote?(transcript: string): Promise<'compaction' | 'note' | undefined>;
}

const NOT_READ_YET = { layout: { ...codexLayout, folders: () => ({ trees: [] }) }, format: codexFormat };

/** Where each vendor keeps its transcripts, and how their records are read. */
export const TRANSCRIPTS: Record<Vendor, VendorTranscripts> = {
  claude: { layout: claudeLayout, format: claudeFormat },
  codex: { layout: codexLayout, format: codexFormat, lastCompactionOrNote: latestInRollout },
  opencode: NOT_READ_YET,
  gemini: NOT_READ_YET,
  copilot: NOT_READ_YET,
  pi: NOT_READ_YET,
};
