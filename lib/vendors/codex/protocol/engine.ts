import type { Engine } from '../../../engines/engine.js';
import { startVendor } from '../../../engines/cli/start.js';
import { CodexDialogue } from './dialogue.js';
import { receiptIn } from './receipts.js';
import { rolloutFiles } from './rollout.js';
import { hookArguments } from './thread.js';

/** Codex, through its app-server. */
export const codexEngine: Engine = {
  start(launch, emit) {
    const args = [...(launch.config.args ?? []), ...hookArguments(launch), 'app-server'];
    return startVendor((wire) => new CodexDialogue(launch, wire, rolloutFiles), launch, args, emit);
  },
  vendor: {
    acceptsFocus: false,
    receiptIn,
    resume: ({ config, conversation, model }) => ({
      args: [...(config.args ?? []), 'resume', conversation, ...(model ? ['--model', model] : [])],
      release: () => {},
    }),
  },
};
