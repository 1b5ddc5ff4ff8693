// How the daemon's process is started, so that it gives memory back after large work. bin/octd, a shell script,
// repeats both, and lib/launch/launch.cjs unsets the flags. test/daemon/start.test.ts holds the three together.
export const DAEMON_FLAGS = ['--max-semi-space-size=2', '--expose-gc'];

/** Left alone, glibc keeps what any thread has once used. No engine inherits these. */
export const DAEMON_VARIABLES = {
  MALLOC_ARENA_MAX: '1',
  MALLOC_MMAP_THRESHOLD_: '131072',
  MALLOC_TRIM_THRESHOLD_: '131072',
};
