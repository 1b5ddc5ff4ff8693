import { randomUUID } from 'node:crypto';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { execa, type Result } from 'execa';
import { MARK_VARIABLE } from '../../config/engine-mark.js';
import { launcherPath } from '../../config/installation.js';
import { nodePath } from '../../config/node-path.js';
import type { Emit, Launch } from '../engine.js';
import { ticksNow } from './process-table.js';
import { endTree, findSuspended, type ProcessTree } from './process-tree.js';

interface Child {
  stdin: Writable;
  stdout: Readable;
  /** Resolves once it and its process tree are gone and its output is read: with what went wrong, if anything did. */
  ended: Promise<string | undefined>;
  /** From now on, the programs that it detaches end with it. */
  beginTurn(): void;
  /** The programs that it has detached so far keep running after it. */
  finishTurn(): void;
  /** Ends it and its process tree. */
  kill(): void;
}

type Target = Pick<Launch, 'executable' | 'cwd' | 'env'>;

const STDERR_CHARACTERS = 2000;
const DRAIN_MS = 1000;
const SUSPENSION_CHECK_MS = 5000;
const DETACHED = { detached: true, extendEnv: false, buffer: false, reject: false } as const;

/**
 * Starts an engine's program so that it cannot outlive the daemon. A program that serves `oneTurn` begins it at once,
 * and finishes it by exiting.
 */
export function startChild(target: Target, args: string[], emit: Emit, { oneTurn = false } = {}): Child {
  const mark = randomUUID();
  const started = ticksNow();
  const env = { ...target.env, [MARK_VARIABLE]: mark };
  let subprocess;
  try {
    subprocess = execa(target.executable, args, { ...DETACHED, cwd: target.cwd, env });
  } catch (error) {
    return unstarted(target, Promise.resolve(error));
  }
  if (subprocess.pid === undefined) return unstarted(target, subprocess);

  const { stdin, stdout, stderr } = subprocess;
  const tree: ProcessTree = { leader: subprocess.pid, mark };
  const guard = postGuard(tree);
  let stopWatching = (): void => {};
  const setTurn = (turnStarted: number | undefined): void => {
    tree.turnStarted = turnStarted;
    guard.update();
    stopWatching();
    if (turnStarted !== undefined) stopWatching = watchForSuspension(target, tree, emit);
  };
  if (oneTurn) setTurn(started);
  let lastWords = '';
  stderr.setEncoding('utf8').on('data', (text: string) => (lastWords = tail(lastWords + text)));
  stdin.on('error', () => {});

  let ending: Promise<unknown> | undefined;
  const end = (): Promise<unknown> => (ending ??= endTree(tree).catch(() => void subprocess.kill('SIGKILL')));
  const ended = new Promise((resolve) => subprocess.once('exit', resolve)).then(async () => {
    stopWatching();
    await (oneTurn && subprocess.signalCode === null ? ending : end());
    guard.dismiss();
    // A program that was left running may still hold the pipes.
    const drain = setTimeout(() => [stdin, stdout, stderr].forEach((pipe) => pipe.destroy()), DRAIN_MS);
    const result = await subprocess;
    clearTimeout(drain);
    return describeExit(target, result, lastWords.trim());
  });
  return {
    stdin,
    stdout,
    ended,
    beginTurn: () => setTurn(ticksNow()),
    finishTurn: () => setTurn(undefined),
    kill: () => void end(),
  };
}

/**
 * A shell that costs next to nothing while it waits. Each line on its pipe is the tree as it now stands, and an empty
 * line dismisses it. If the pipe closes first, the daemon has died.
 */
function postGuard(tree: ProcessTree): { update(): void; dismiss(): void } {
  const script =
    'while read -r line; do [ -n "$line" ] || exit 0; tree=$line; done; "$@" "$tree" || kill -s TERM -- "-$0"';
  const { stdin } = execa('/bin/sh', ['-c', script, String(tree.leader), nodePath(), launcherPath, 'reaper'], {
    ...DETACHED,
    cwd: '/',
    env: { HOME: process.env.HOME, XDG_CACHE_HOME: process.env.XDG_CACHE_HOME },
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const update = (): void => {
    if (stdin.writable) stdin.write(`${JSON.stringify(tree)}\n`);
  };
  update();
  return { update, dismiss: () => stdin.end('\n') };
}

/** A suspended engine is as silent as one that thinks, so the user is told. Returns a function that ends the watch. */
function watchForSuspension({ executable }: Target, tree: ProcessTree, emit: Emit): () => void {
  let reported: number | undefined;
  const check = async (): Promise<void> => {
    const pid = await findSuspended(tree);
    const text = `${executable} is suspended, so the turn cannot go on; run "kill -CONT ${pid}", or stop the turn.`;
    if (pid !== undefined && pid !== reported) emit({ type: 'notice', text });
    reported = pid;
  };
  const timer = setInterval(() => void check(), SUSPENSION_CHECK_MS).unref();
  return () => clearInterval(timer);
}

/** Cut between words: the scrubber would not know half a secret. */
function tail(text: string): string {
  return text.length > STDERR_CHARACTERS ? text.slice(-STDERR_CHARACTERS).replace(/^\S*/, '') : text;
}

function describeExit(
  { executable }: Target,
  { exitCode, signal }: Pick<Result, 'exitCode' | 'signal'>,
  lastWords: string,
): string | undefined {
  if (signal) return `${executable} was killed by ${signal}.`;
  if (exitCode) return `${executable} exited with status ${exitCode}${lastWords ? `: ${lastWords}` : '.'}`;
  return undefined;
}

function unstarted({ executable }: Target, failure: Promise<unknown>): Child {
  const ended = failure.then((error) => {
    const { code = 'invalid arguments' } = error as { code?: string };
    const cause = code === 'ENOENT' ? 'was not found' : `could not be started (${code})`;
    return `${executable} ${cause}; install it, or correct the engine's "command" in config.json.`;
  });
  return {
    stdin: new PassThrough().resume(),
    stdout: new PassThrough().end(),
    ended,
    beginTurn() {},
    finishTurn() {},
    kill() {},
  };
}
