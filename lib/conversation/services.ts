import type { Config } from '../config/config.js';
import type { OctPaths } from '../config/paths.js';
import type { PassingEvent } from '../protocol/events.js';
import type { Vault } from '../secrets/vault.js';
import type { Installation, SessionRecord } from '../store/session-record.js';
import type { Store } from '../store/store.js';
import type { WarmPool } from './launch/warm-pool.js';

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
  archiver: {
    /** Copies what a vendor that starts in this home would delete. Rejects if it cannot. */
    protect(home: Installation['home']): Promise<void>;
    /** Drops the copies that were made only for a session. */
    release(conversations: SessionRecord['used']): Promise<void>;
  };
  /** The session's digest, or '' if there is none. `toolsOnly` leaves out what the chat itself holds. */
  digest?(session: SessionRecord, options: { toolsOnly: boolean }): Promise<string>;
  log: (line: string) => void;
}
