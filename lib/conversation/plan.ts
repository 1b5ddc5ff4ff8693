import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Config, EngineConfig } from '../config/config.js';
import { OctError } from '../protocol/errors.js';
import type { Environment, Vendor } from '../protocol/sessions.js';
import type { Installation, SessionRecord } from '../store/session-record.js';
import { engineEnvironment, inheritedEnvironment } from './environment.js';
import { commandOf, engineConfig, relocate, vendorOf } from './installation.js';
import type { Services } from './services.js';

/** All that it takes to start a session's engine, as things stand now. */
export interface Plan {
  session: SessionRecord;
  config: Config;
  engine: EngineConfig;
  vendor: Vendor | undefined;
  installation: Installation;
  env: Environment;
  model: string | undefined;
  /** A process that was started with another fingerprint has to be restarted. */
  fingerprint: string;
}

export function planLaunch(services: Services, session: SessionRecord, callerEnv: Environment | undefined): Plan {
  const { vault, paths } = services;
  const config = services.config();
  const engine = engineConfig(config, session.engine);
  const inherited = inheritedEnvironment(vault, callerEnv);
  const installation = relocate(session, engine, inherited, paths.home);

  const command = commandOf(engine);
  if (command !== undefined && !installation.executable) {
    throw new OctError(
      'failed',
      `The executable "${command}" was not found; install it, or set "engines.${session.engine}.command" in ${paths.config}.`,
    );
  }
  if (!existsSync(session.cwd)) {
    throw new OctError('failed', `The workspace ${session.cwd} is gone; choose one with "oct-session set --cwd DIR".`);
  }

  const model = session.model ?? engine.model;
  const secrets = vault.list().filter(({ name }) => session.secrets.includes(name));
  const settings = [session.engine, engine, installation.executable, session.cwd, model, session.permissions, secrets];
  return {
    session,
    config,
    engine,
    vendor: vendorOf(engine),
    installation,
    env: {
      ...engineEnvironment(inherited, session, engine, installation),
      ...vault.environment(session.secrets),
      OCT_HOME: paths.home,
    },
    model,
    fingerprint: createHash('sha256').update(JSON.stringify(settings)).digest('hex').slice(0, 16),
  };
}
