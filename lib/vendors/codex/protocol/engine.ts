import { PERMISSIONS } from '../../../protocol/sessions.js';
import { codex } from '../descriptor.js';
import type { Engine, Resume } from '../../../engines/engine.js';
import { startVendor } from '../../../engines/cli/start.js';
import { askDefaultModel } from './default-model.js';
import { CodexDialogue } from './dialogue.js';
import { receiptIn } from './receipts.js';
import { rolloutFiles } from './rollout.js';
import { hookArguments } from './thread.js';

/** Codex, through its app-server. */
export const codexEngine: Engine = {
  capabilities: { keepsConversation: true, steers: true, compacts: true, takesFocus: false, permissions: PERMISSIONS },
  start(launch, emit) {
    const args = [...(launch.config.args ?? []), ...hookArguments(launch), 'app-server'];
    return startVendor((wire) => new CodexDialogue(launch, wire, rolloutFiles), launch, args, emit);
  },
  receiptIn,
  async resumeInTerminal(launch) {
    return resume({
      ...launch,
      model: launch.model ?? (launch.keepsModel ? undefined : await askDefaultModel(launch)),
    });
  },
  vendor: { acceptsFocus: false, receiptIn, resume },
};

function resume({ config, conversation, model }: Omit<Resume, 'executable'>): { args: string[]; release: () => void } {
  const args = [...(config.args ?? []), ...codex.resumeArguments(conversation), ...(model ? ['--model', model] : [])];
  return { args, release: () => {} };
}
