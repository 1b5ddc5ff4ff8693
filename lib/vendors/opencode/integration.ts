/** A permission key that matches every tool, and that no user writes. */
export const DENY_ALL = '***';

/** Set in an OpenCode that oct runs. The plugin that `oct setup` installs does nothing there. */
export const SESSION_VARIABLE = 'OCT_RUNS_OPENCODE';
