/** oct gives this variable a unique value in each engine process, and so can find the programs that one started. */
export const MARK_VARIABLE = 'OCT_ENGINE_PROCESS';
