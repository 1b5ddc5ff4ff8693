import type { ConfigFile } from '../maintenance/setup/config-file.js';

/** How oct reads and edits a vendor's own settings. These load parsers, so they are kept out of the descriptor. */
export interface VendorSetup {
  /** The vendor's files with oct's tool and hooks added or removed. Nothing is saved yet. */
  edit(env: NodeJS.ProcessEnv, install: boolean): ConfigFile[];
  /** Whether setup's hooks or plugin are in place. This throws if their file cannot be read. */
  isSetUp(home: string): boolean;
  /** Where the tool and the note work, if that is not everywhere. */
  limit?: string;
  hooksAreOff(home: string): boolean;
  /** The number of days for which the user's settings keep a transcript, if they say. */
  retentionDays?(home: string): number | undefined;
}
