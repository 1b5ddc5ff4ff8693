import type { Engine, Launch } from '../engine.js';
import { untrustedNotice } from '../vendor/dialogue.js';
import { startVendor } from '../vendor/start.js';
import { ClaudeDialogue } from './dialogue.js';
import { permissionArguments } from './permissions.js';
import { DISTRUST_ENVIRONMENT, distrustArguments } from './trust.js';

const STREAM_JSON = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
const CHAT = ['--include-partial-messages', '--permission-prompt-tool', 'stdio'];
const MAINTENANCE = ['--tools', '', '--strict-mcp-config'];

/** Left alone, the CLI retries even a wrong key ten times, for minutes. */
const DEFAULT_ENVIRONMENT = { CLAUDE_CODE_MAX_RETRIES: '4' };

/** Claude Code, and whatever else speaks its stream-json protocol. */
export const claudeEngine: Engine = {
  start(launch, emit) {
    const distrust = distrustArguments(launch);
    const env = { ...DEFAULT_ENVIRONMENT, ...(distrust.length > 0 && DISTRUST_ENVIRONMENT), ...launch.env };
    const args = [...claudeArguments(launch), ...distrust];
    if (distrust.length > 0) queueMicrotask(() => emit(untrustedNotice('Claude Code')));
    return startVendor((wire) => new ClaudeDialogue(launch, wire), { ...launch, env }, args, emit);
  },
  vendor: { acceptsFocus: true, resumeArguments: conversationArguments },
};

function claudeArguments({ config, purpose, permissions, conversation, model }: Launch): string[] {
  return [
    ...(config.args ?? []),
    ...STREAM_JSON,
    ...(purpose === 'chat' ? [...CHAT, ...permissionArguments(permissions)] : MAINTENANCE),
    ...conversationArguments(conversation, model),
  ];
}

function conversationArguments(conversation: string | undefined, model: string | undefined): string[] {
  return [...(conversation ? ['--resume', conversation] : []), ...(model ? ['--model', model] : [])];
}
