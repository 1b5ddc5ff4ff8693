import type { EngineConfig } from '../config/config.js';
import { VENDOR_HOME_VARIABLES, vendorHomes } from '../config/paths.js';
import type { Environment } from '../protocol/sessions.js';
import type { Vault } from '../secrets/vault.js';
import type { Installation, SessionRecord } from '../store/session-record.js';
import { vendorOf } from './installation.js';

/** What tells a process that it runs inside some agent's conversation. */
const AGENT_VARIABLE =
  /^(OCT_(KEY|SESSION|URL|MODEL|ENGINE_PROCESS)|CLAUDECODE|CLAUDE_(PROJECT_DIR|PID|CODE_(SESSION_\w+|ENTRYPOINT|SSE_PORT|EXECPATH))|CODEX_(SESSION_ID|THREAD_ID|SANDBOX\w*|CI))$/;

const SYSTEM_FOLDER = /^((\/usr(\/local)?)?\/s?bin)?$/;

/**
 * The caller's environment over the daemon's. An agent's command brings that agent's variables and secrets along,
 * and may have started the daemon, so those are taken out.
 */
export function inheritedEnvironment(vault: Vault, caller: Environment = {}): Environment {
  const secretNames = new Set(vault.list().map(({ name }) => name));
  const own = (env: NodeJS.ProcessEnv): Environment =>
    Object.fromEntries(
      Object.entries(env as Environment).filter(
        ([name]) => !AGENT_VARIABLE.test(name) && !(env.OCT_SESSION && secretNames.has(name)),
      ),
    );
  const daemon = own(process.env);
  // A caller that names no vendor home means the default one, wherever the daemon was started.
  if (caller.HOME) for (const name of Object.values(VENDOR_HOME_VARIABLES)) delete daemon[name];
  return { ...daemon, ...own(caller) };
}

export function engineEnvironment(
  inherited: Environment,
  session: SessionRecord,
  engine: EngineConfig,
  { path, home }: Installation,
): Environment {
  const env: Environment = { ...inherited, PATH: searchPath(path, inherited.PATH), PWD: session.cwd, ...engine.env };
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
