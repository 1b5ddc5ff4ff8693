// What Codex must be told of oct's hook and tools, whether for one thread or for good.

/** Codex forgets a compaction's hook when it quits, so a resume must make up for it. */
export const CODEX_HOOK_MATCHER = 'compact|resume';

/** Codex cuts a hook's text at 2,500 tokens unless told otherwise, and pins may be longer. */
export const CODEX_NOTE_TOKENS = 10_000;

/** Deferred, the tools need a search first. Called from a script, they stop blocking the model after 31 s. */
export const CODEX_DIRECT_TOOLS = { omit_tools_from: ['deferred', 'code_mode'] };
