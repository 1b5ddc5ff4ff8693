import { vendorHomes } from '../config/paths.js';
import type { Json } from '../protocol/json.js';
import { listClaudeProcesses, readClaudeProcess } from '../vendors/claude/processes.js';

/** Returns a function that says which vendor conversation a tool call comes from, if any does. */
export function followConversation(env: NodeJS.ProcessEnv): (meta: Json) => string | undefined {
  const first = env.CLAUDE_CODE_SESSION_ID;
  const inClaude = first ? followClaude(vendorHomes(env).claude, first) : undefined;
  return (meta) => {
    // Codex names the thread in each call. A helper's `sessionId` is that of its root.
    const thread = meta.sessionId ?? meta.threadId;
    if (typeof thread === 'string' && thread !== '') return thread;
    return inClaude?.() ?? (env.CODEX_SESSION_ID || undefined);
  };
}

/**
 * Claude Code keeps its MCP servers, and so their environment, across `/clear` and `/resume`; only the record of its
 * process changes. That process is our parent, unless a wrapper stands between.
 */
function followClaude(home: string, first: string): () => string {
  const owner =
    readClaudeProcess(home, process.ppid) ?? listClaudeProcesses(home).find((p) => p.conversation === first);
  const pid = owner?.pid ?? process.ppid;
  let latest = first;
  return () => (latest = readClaudeProcess(home, pid)?.conversation ?? latest);
}
