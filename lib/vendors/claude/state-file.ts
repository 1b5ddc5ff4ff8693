import { resolve } from 'node:path';
import { userHome } from '../../config/paths.js';
import type { Variables } from '../descriptor.js';

/** The file with the user's MCP servers and trusted folders. It is inside a named home, but beside the default one. */
export function claudeStateFile(env: Variables): string {
  return resolve(env.CLAUDE_CONFIG_DIR || userHome(env), '.claude.json');
}
