import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { shellLine } from '../../../config/shell-line.js';
import type { Launch } from '../../../engines/engine.js';

const WAIT = 'while [ -e "$0" ]; do sleep 0.01; done';

/** The command of the hook that Codex runs before each tool call. */
export function gateCommand({ snapshot }: Launch): string | undefined {
  return snapshot && shellLine({}, { command: '/bin/sh', args: ['-c', WAIT, snapshot.waitFile] });
}

/**
 * Holds a turn's first tool call until the snapshot is taken. Codex does not ask before most calls, but it does report
 * when it starts a hook, and that hook waits for as long as a file exists.
 */
export class ToolGate {
  readonly #snapshot: Launch['snapshot'];
  /** Identifies one closing, so that an earlier turn's snapshot does not open the gate of a later turn. */
  #closing: object | undefined;

  constructor({ snapshot }: Launch) {
    this.#snapshot = snapshot;
  }

  close(): void {
    if (!this.#snapshot) return;
    this.#closing = {};
    try {
      mkdirSync(dirname(this.#snapshot.waitFile), { recursive: true, mode: 0o700 });
      writeFileSync(this.#snapshot.waitFile, '');
    } catch {
      // On a full disk no snapshot can be stored either, and the turn must still run.
    }
  }

  openAfterSnapshot(): void {
    const closing = this.#closing;
    if (closing) void this.#snapshot?.take().then(() => this.#closing === closing && this.open());
  }

  open(): void {
    if (this.#closing && this.#snapshot) rmSync(this.#snapshot.waitFile, { force: true });
    this.#closing = undefined;
  }
}
