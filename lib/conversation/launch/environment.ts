import type { EngineConfig } from '../../config/config.js';
import { userHome, VENDOR_HOME_VARIABLES, vendorHomes } from '../../config/paths.js';
import type { Environment } from '../../protocol/sessions.js';
import type { Vault } from '../../secrets/vault.js';
import type { Installation, SessionRecord } from '../../store/session-record.js';
import { vendorOf } from './installation.js';

/** What tells a process that it runs inside some agent's conversation. */
const AGENT_VARIABLE =
  /^(OCT_(KEY|SESSION|URL|MODEL|ENGINE_PROCESS)|CLAUDECODE|CLAUDE_(PROJECT_DIR|PID|CODE_(SESSION_\w+|ENTRYPOINT|SSE_PORT|EXECPATH))|CODEX_(SESSION_ID|THREAD_ID|SANDBOX\w*|CI))$/;

const SYSTEM_FOLDER = /^((\/usr(\/local)?)?\/s?bin)?$/;

/** A caller's environment, or else the daemon's, less the variables and secrets of any agent that it comes from. */
export function inheritedEnvironment(vault: Vault, env = process.env as Environment): Environment {
  const secretNames = new Set(vault.list().map(({ name }) => name));
  const isAgents = (name: string): boolean =>
    AGENT_VARIABLE.test(name) || (Boolean(env.OCT_SESSION) && secretNames.has(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isAgents(name)));
}

export function engineEnvironment(
  inherited: Environment,
  session: SessionRecord,
  engine: EngineConfig,
  { path, home }: Installation,
): Environment {
  const env: Environment = {
    HOME: userHome(),
    ...inherited,
    PATH: searchPath(path, inherited.PATH),
    PWD: session.cwd,
    ...engine.env,
  };
  const vendor = vendorOf(engine);
  if (vendor && home) {
    // Claude keeps its login elsewhere once its home is named, so a default home must stay unnamed.
    const variable = VENDOR_HOME_VARIABLES[vendor];
    delete env[variable];
    if (home.named || vendorHomes(env)[vendor] !== home.path) env[variable] = home.path;
  }
  return env;
}

/** The sender's own folders, such as a virtual environment's, go first. Cron's system folders must not. */
function searchPath(recorded: string, senders = ''): string {
  const known = recorded.split(':');
  const added = senders.split(':').filter((folder) => !known.includes(folder) && !SYSTEM_FOLDER.test(folder));
  return [...added, ...known].join(':');
}
