import { randomUUID } from 'node:crypto';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { execa, type Result } from 'execa';
import { MARK_VARIABLE } from '../../config/engine-mark.js';
import { launcherPath } from '../../config/installation.js';
import type { Launch } from '../engine.js';
import { endFamily, familyOf, type Family } from './family.js';

interface Child {
  stdin: Writable;
  stdout: Readable;
  /** Resolves once it and its descendants are gone and its output is read: with what went wrong, if anything did. */
  ended: Promise<string | undefined>;
  /** Ends it and its descendants. */
  kill(): void;
}

type Target = Pick<Launch, 'executable' | 'cwd' | 'env'>;

const STDERR_CHARACTERS = 2000;
const DRAIN_MS = 1000;
const DETACHED = { detached: true, extendEnv: false, buffer: false, reject: false } as const;

/** Starts an engine's program so that nothing of it outlives it, or the daemon. */
export function startChild(target: Target, args: string[]): Child {
  const mark = randomUUID();
  const env = { ...target.env, [MARK_VARIABLE]: mark };
  let subprocess;
  try {
    subprocess = execa(target.executable, args, { ...DETACHED, cwd: target.cwd, env });
  } catch (error) {
    return unstarted(target, Promise.resolve(error));
  }
  if (subprocess.pid === undefined) return unstarted(target, subprocess);

  const { stdin, stdout, stderr } = subprocess;
  const family = familyOf(subprocess.pid, mark);
  const dismissGuard = postGuard(family);
  let lastWords = '';
  stderr.setEncoding('utf8').on('data', (text: string) => (lastWords = tail(lastWords + text)));
  stdin.on('error', () => {});

  let ending: Promise<void> | undefined;
  const end = (): Promise<void> => (ending ??= endFamily(family).catch(() => void subprocess.kill('SIGKILL')));
  const ended = new Promise((resolve) => subprocess.once('exit', resolve)).then(async () => {
    await end();
    dismissGuard();
    // Something that could not be ended may still hold the pipes.
    const drain = setTimeout(() => [stdin, stdout, stderr].forEach((pipe) => pipe.destroy()), DRAIN_MS);
    const result = await subprocess;
    clearTimeout(drain);
    return describeExit(target, result, lastWords.trim());
  });
  return { stdin, stdout, ended, kill: () => void end() };
}

/** A shell that costs next to nothing while it waits. Its pipe closes with no line only if the daemon has died. */
function postGuard(family: Family): () => void {
  const script = 'read -r dismissed || "$@" || kill -s TERM -- "-$0"';
  const reaper = [process.execPath, launcherPath, 'reaper', JSON.stringify(family)];
  const guard = execa('/bin/sh', ['-c', script, String(family.leader), ...reaper], {
    ...DETACHED,
    cwd: '/',
    env: { HOME: process.env.HOME, XDG_CACHE_HOME: process.env.XDG_CACHE_HOME },
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  return () => guard.stdin.end('\n');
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
  return { stdin: new PassThrough().resume(), stdout: new PassThrough().end(), ended, kill: () => {} };
}
