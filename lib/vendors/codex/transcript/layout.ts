// Codex calls a transcript a rollout, and writes it to `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`.
import path from 'node:path';
import type { TranscriptLayout } from '../../../transcripts/layout.js';
import { copiedBytes } from './forks.js';

/** A revert starts a new file, whose name has the thread's id, an underscore and an id of its own. */
const FILE_NAME = /^rollout-(?:\d{4}-\d\d-\d\d(?:T\d\d-\d\d-\d\d)?-)?([^_]+)(?:_(.+))?\.jsonl(?:\.zst)?$/;

export const codexLayout: TranscriptLayout = {
  folders: (home) => ['sessions', 'archived_sessions'].map((name) => ({ path: path.join(home.path, name), depth: 3 })),
  identify(file) {
    const [, id, revert] = FILE_NAME.exec(path.basename(file)) ?? [];
    return id ? { id, name: revert ?? id } : undefined;
  },
  preferredCopy: 'first',
  isHelper: ({ header }) => header?.helperOf !== undefined,
  // Codex moves and compresses old rollouts. The archive keeps one uncompressed copy, under the date in its name.
  archivePath(file) {
    const day = /^rollout-(\d{4})-(\d\d)-(\d\d)/.exec(path.basename(file))?.slice(1) ?? [];
    return path.join('sessions', ...day, path.basename(file, '.zst'));
  },
  forkNeedsParent: true,
  copiedBytes,
};
