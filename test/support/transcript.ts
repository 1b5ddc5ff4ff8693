import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Sandbox } from './sandbox.js';

/** A conversation as Claude Code in a plain terminal would write it. */
export class TerminalConversation {
  readonly file: string;
  readonly #cwd: string;

  constructor(
    sandbox: Sandbox,
    { cwd = sandbox.workspace, home = path.join(sandbox.home, '.claude') } = {},
    readonly id: string = randomUUID(),
  ) {
    this.#cwd = cwd;
    this.file = path.join(sandbox.mkdir(path.join(home, 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'))), `${id}.jsonl`);
  }

  exchange(typed: string, reply: string) {
    return this.#append([
      { type: 'user', message: { role: 'user', content: typed } },
      { type: 'assistant', message: { id: randomUUID(), role: 'assistant', content: [{ type: 'text', text: reply }] } },
    ]);
  }

  compact(summary: string) {
    return this.#append([
      { type: 'system', subtype: 'compact_boundary', compactMetadata: { trigger: 'manual', preTokens: 900 } },
      { type: 'user', isCompactSummary: true, message: { role: 'user', content: summary } },
    ]);
  }

  #append(records: object[]) {
    const common = { timestamp: new Date().toISOString(), sessionId: this.id, cwd: this.#cwd, isSidechain: false };
    fs.appendFileSync(
      this.file,
      records.map((record) => `${JSON.stringify({ uuid: randomUUID(), ...common, ...record })}\n`).join(''),
    );
    return this;
  }
}
