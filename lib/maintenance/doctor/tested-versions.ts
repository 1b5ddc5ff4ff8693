import type { Vendor } from '../../protocol/sessions.js';

/** The vendor CLIs that `npm run test:vendors` drives. */
export const TESTED_VERSIONS: Record<Vendor, string> = { claude: '2.1.358', codex: '0.177.4' };
