import path from 'node:path';
import type { Config, EngineConfig } from '../../config/config.js';
import { findExecutable, isExecutable } from '../../config/executables.js';
import { VENDOR_HOME_VARIABLES, vendorHomes } from '../../config/paths.js';
import { OctError } from '../../protocol/errors.js';
import { VENDORS, type Environment, type Vendor } from '../../protocol/sessions.js';
import type { Installation, SessionRecord } from '../../store/session-record.js';

export function engineConfig({ engines }: Config, name: string): EngineConfig {
  if (Object.hasOwn(engines, name)) return engines[name]!;
  const known = Object.keys(engines).join(', ');
  throw new OctError('invalid', `There is no engine "${name}"; use one of ${known}, or add it to config.json.`);
}

/** A level that an engine cannot keep is refused, never pretended. */
export function checkPermissions(config: Config, { engine, permissions }: SessionRecord): void {
  if (permissions !== 'read-only' || engineConfig(config, engine).protocol !== 'command') return;
  throw new OctError(
    'invalid',
    `Read-only is unsupported for "${engine}", since oct cannot limit what its program does; choose other permissions or another engine.`,
  );
}

export function vendorOf({ protocol }: EngineConfig): Vendor | undefined {
  return VENDORS.find((vendor) => vendor === protocol);
}

export function commandOf(engine: EngineConfig): string | undefined {
  return engine.protocol === 'openai' ? undefined : (engine.command ?? engine.protocol);
}

/** The configured engine, or else the first vendor that is installed. */
export function defaultEngine(config: Config, env: Environment, base: string): string {
  const installed = (name: string): unknown => locate(engineConfig(config, name), env, base).executable;
  return config.defaultEngine ?? VENDORS.find(installed) ?? 'claude';
}

/** Where a command with this environment finds the engine. `base` is the folder of config.json. */
export function locate(engine: EngineConfig, callerEnv: Environment, base: string): Installation {
  const env = { ...callerEnv, ...engine.env };
  const searchPath = env.PATH ?? '/usr/local/bin:/usr/bin:/bin';
  const command = commandOf(engine);
  const file = command && findExecutable(command, searchPath, base);
  const vendor = vendorOf(engine);
  return {
    path: searchPath,
    executable: command && file ? { command, file } : undefined,
    home: vendor && { vendor, path: vendorHomes(env)[vendor], named: Boolean(env[VENDOR_HOME_VARIABLES[vendor]]) },
  };
}

/** Keeps what was recorded while it holds. An executable that has moved is sought on the old PATH and the new. */
export function relocate(session: SessionRecord, engine: EngineConfig, env: Environment, base: string): Installation {
  const recorded = session.installations[session.engine];
  const [home, vendor] = [recorded?.home, vendorOf(engine)];
  if (!recorded || Boolean(home) !== Boolean(vendor) || (home?.vendor ?? vendor) !== vendor)
    return locate(engine, env, base);
  // A saved conversation stays in its home. A new one goes to any that the config names.
  const named = vendor && engine.env?.[VENDOR_HOME_VARIABLES[vendor]];
  if (named && path.resolve(named) !== home!.path && !session.conversations[session.engine])
    return { ...locate(engine, { ...env, PATH: recorded.path }, base), account: recorded.account };
  const { executable } = recorded;
  if (executable?.command === commandOf(engine) && (!executable || isExecutable(executable.file))) return recorded;
  const folders = new Set(`${recorded.path}${path.delimiter}${env.PATH ?? ''}`.split(path.delimiter).filter(Boolean));
  return {
    ...locate(engine, { ...env, PATH: [...folders].join(path.delimiter) }, base),
    home: recorded.home,
    account: recorded.account,
  };
}
