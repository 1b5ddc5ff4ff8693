/**
 * Work that can be paused. It yields nothing where other work may have a turn, and a promise where it has to wait.
 * Nothing that is shared, such as an open file or cached bytes, may be held across a yield.
 */
export type Steps<Result> = Generator<Promise<unknown> | undefined, Result, void>;
