import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import processOnSpawn from 'process-on-spawn';
import { connect } from '../../lib/client/connect.js';
import { isAlive, until } from './wait.js';

// tap would add its loader to every child process, which would slow it and make it differ from a real run.
processOnSpawn.removeAllListeners();

export const projectRoot = path.resolve(import.meta.dirname, '../..');
export const binDirectory = path.join(projectRoot, 'bin');

export interface RunOptions {
  input?: string | Buffer;
  /** Added to the sandbox's environment; `undefined` takes a variable out. */
  env?: Record<string, string | undefined>;
  cwd?: string;
}

export const parseLines = (text: string): any[] =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** A scratch HOME, an environment built from nothing, and a daemon of its own that ends with it. */
export class Sandbox {
  readonly root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'oct-')));
  readonly home = this.mkdir('home');
  readonly workspace = this.mkdir('work');
  /** This folder comes first on PATH, and holds fake programs. */
  readonly tools = this.mkdir('tools');
  readonly env: Record<string, string>;
  readonly #cleanups: (() => unknown)[] = [];

  /** The default engine is `echo`, which answers with its prompt. */
  constructor(t?: { teardown(cleanup: () => unknown): void }, config: object = {}, env: Record<string, string> = {}) {
    fs.symlinkSync(process.execPath, path.join(this.tools, 'node'));
    // No test may reach a vendor that the machine happens to have.
    for (const vendor of ['claude', 'codex']) this.script(vendor, `echo "${vendor} is not for tests" >&2; exit 127`);
    this.env = {
      HOME: this.home,
      PATH: [this.tools, binDirectory, '/usr/bin', '/bin'].join(':'),
      TMPDIR: this.mkdir('tmp'),
      LANG: 'C.UTF-8',
      TZ: 'UTC',
      ...env,
    };
    this.configure(config);
    t?.teardown(() => this.close());
  }

  get octHome() {
    return this.env.OCT_HOME ?? path.join(this.home, '.oct');
  }

  get ownerKey() {
    return fs.readFileSync(path.join(this.octHome, 'token'), 'utf8').trim();
  }

  /** Replaces config.json. */
  configure({ engines, ...rest }: any) {
    const config = {
      port: 0,
      defaultEngine: 'echo',
      engines: { echo: { protocol: 'command', command: 'cat' }, ...engines },
      ...rest,
    };
    this.write(path.join(this.octHome, 'config.json'), JSON.stringify(config));
  }

  mkdir(name: string) {
    const folder = path.resolve(this.root, name);
    fs.mkdirSync(folder, { recursive: true });
    return folder;
  }

  /** A relative name is taken from the workspace. */
  write(name: string, content: string | Uint8Array) {
    const file = path.resolve(this.workspace, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  /** Puts a shell script on PATH. */
  script(name: string, body: string) {
    const file = path.join(this.tools, name);
    fs.rmSync(file, { force: true });
    fs.writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    return file;
  }

  /** Starts a program and leaves its stdin open. `stdout` and `stderr` grow as it prints. */
  start(command: string, args: string[] = [], { env, cwd = this.workspace }: RunOptions = {}) {
    const file = command.startsWith('oct') ? path.join(binDirectory, command) : command;
    const child = spawn(file, args, { cwd, env: { ...this.env, ...env } });
    const running = {
      child,
      stdout: '',
      stderr: '',
      done: once(child, 'close').then(
        ([code, signal]): { code: number; signal: string | null; stdout: string; stderr: string } => ({
          code,
          signal,
          stdout: running.stdout,
          stderr: running.stderr,
        }),
      ),
    };
    child.stdin.on('error', () => {});
    child.stdout.setEncoding('utf8').on('data', (text) => (running.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (running.stderr += text));
    this.onClose(() => child.kill('SIGKILL'));
    return running;
  }

  run(command: string, args: string[] = [], options: RunOptions = {}) {
    const { child, done } = this.start(command, args, options);
    child.stdin.end(options.input);
    return done;
  }

  /** Runs a program and returns its trimmed stdout. Throws unless it exits 0. */
  async output(command: string, args: string[] = [], options: RunOptions = {}) {
    const { code, stdout, stderr } = await this.run(command, args, options);
    if (code !== 0) throw new Error(`${command} ${args.join(' ')} exited ${code}: ${stderr}`);
    return stdout.trim();
  }

  /** Runs a command with --json and returns the parsed records. */
  async records(command: string, args: string[] = [], options: RunOptions = {}) {
    return parseLines(await this.output(command, [...args, '--json'], options));
  }

  /** A channel to the daemon, which is started if need be. */
  async connect({ key, url, only }: { key?: string; url?: string; only?: string } = {}) {
    const { channel } = await connect({ url, only, env: { ...this.env, ...(key && { OCT_KEY: key }) } });
    this.onClose(() => channel.close());
    return channel;
  }

  /** Makes a session in the workspace and returns its id. */
  async newSession(settings: object = {}) {
    const channel = await this.connect();
    const { id } = await channel.request('session.create', { cwd: this.workspace, env: this.env, ...settings });
    channel.close();
    return id;
  }

  /** Starts the daemon if need be. */
  async status() {
    const channel = await this.connect();
    return channel.request('daemon.status', {}).finally(() => channel.close());
  }

  /** An HTTP request with the owner's key, or with `key`; `null` sends none. */
  async fetch(route: string, { key, json, ...init }: RequestInit & { key?: string | null; json?: unknown } = {}) {
    const { url } = await this.status();
    const headers = new Headers(init.headers);
    if (key !== null) headers.set('authorization', `Bearer ${key ?? this.ownerKey}`);
    if (json !== undefined) headers.set('content-type', 'application/json');
    return fetch(url + route, {
      ...(json !== undefined && { method: 'POST', body: JSON.stringify(json) }),
      ...init,
      headers,
    });
  }

  /** Ends the daemon, if one runs, and waits until it is gone. */
  async stopDaemon(signal: NodeJS.Signals = 'SIGTERM') {
    const client = await connect({ start: false, env: this.env }).catch(() => undefined);
    const status = await client?.channel.request('daemon.status', {}).catch(() => undefined);
    client?.channel.close();
    if (!status) return;
    process.kill(status.pid, signal);
    await until(() => !isAlive(status.pid), 'the daemon to end');
  }

  onClose(cleanup: () => unknown) {
    this.#cleanups.push(cleanup);
  }

  async close() {
    try {
      for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
    } finally {
      await this.stopDaemon();
    }
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
