/** Set in every engine that oct starts, and so in all that the engine starts. Its value tells one from another. */
export const MARK_VARIABLE = 'OCT_ENGINE_PROCESS';
