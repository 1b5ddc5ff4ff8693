import path from 'node:path';
import type { VendorHomes } from '../protocol/sessions.js';

export interface OctPaths {
  home: string;
  database: string;
  socket: string;
  lock: string;
  token: string;
  config: string;
  log: string;
  cache: string;
  archive: string;
  /** A vendor home that holds only the sample conversation. */
  sample: string;
}

type Variables = Record<string, string | undefined>;

export function userHome(env: Variables = process.env): string {
  return env.HOME || process.getBuiltinModule('node:os').homedir();
}

export function octPaths(env: Variables = process.env): OctPaths {
  const home = path.resolve(env.OCT_HOME || path.join(userHome(env), '.oct'));
  return {
    home,
    database: path.join(home, 'oct.db'),
    socket: path.join(home, 'oct.sock'),
    lock: path.join(home, 'oct.lock'),
    token: path.join(home, 'token'),
    config: path.join(home, 'config.json'),
    log: path.join(home, 'log'),
    cache: path.join(home, 'cache'),
    archive: path.join(home, 'archive'),
    sample: path.join(home, 'sample'),
  };
}

export const VENDOR_HOME_VARIABLES = { claude: 'CLAUDE_CONFIG_DIR', codex: 'CODEX_HOME' } as const;

export function vendorHomes(env: Variables = process.env): VendorHomes {
  return {
    claude: path.resolve(env.CLAUDE_CONFIG_DIR || path.join(userHome(env), '.claude')),
    codex: path.resolve(env.CODEX_HOME || path.join(userHome(env), '.codex')),
  };
}

/** Where Claude Code keeps the user's MCP servers and trusted folders. It lies beside a home that is not named. */
export function claudeStateFile(env: Variables): string {
  return path.resolve(env.CLAUDE_CONFIG_DIR || userHome(env), '.claude.json');
}
