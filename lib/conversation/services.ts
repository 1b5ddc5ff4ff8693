import type { Config } from '../config/config.js';
import type { OctPaths } from '../config/paths.js';
import type { PassingEvent } from '../protocol/events.js';
import type { Vault } from '../secrets/vault.js';
import type { Store } from '../store/store.js';
import type { WarmPool } from './warm-pool.js';

/** What the daemon lends to every conversation. */
export interface Services {
  paths: OctPaths;
  store: Store;
  vault: Vault;
  pool: WarmPool;
  /** config.json as it is now. */
  config(): Config;
  publish(event: PassingEvent): void;
  /** A session key for one engine process. */
  lendKey(session: string): { key: string; revoke(): void };
  log: (line: string) => void;
}
