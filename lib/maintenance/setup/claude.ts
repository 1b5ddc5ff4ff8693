import path from 'node:path';
import { claudeStateFile, octPaths, vendorHomes } from '../../config/paths.js';
import { ConfigFile } from './config-file.js';
import { hookGroup, setHook, setServer } from './entries.js';
import { json } from './json.js';

const ALLOWED = ['permissions', 'allow'];
/** Claude Code asks before it runs any MCP tool, even one that only reads. */
const RECALL_RULE = 'mcp__oct__recall';

export function readClaudeSettings(home: string): ConfigFile {
  return new ConfigFile(path.join(home, 'settings.json'), json);
}

export function editClaude(env: NodeJS.ProcessEnv, install: boolean): ConfigFile[] {
  const { claude: home } = vendorHomes(env);
  const own = install ? { OCT_HOME: octPaths(env).home } : undefined;

  const settings = readClaudeSettings(home);
  setHook(settings, own && hookGroup('compact', own));
  const rules = settings.list(ALLOWED);
  if (rules.includes(RECALL_RULE) !== install) {
    settings.set(ALLOWED, install ? [...rules, RECALL_RULE] : rules.filter((rule) => rule !== RECALL_RULE));
  }

  const state = new ConfigFile(claudeStateFile(env), json);
  setServer(state, 'mcpServers', own);
  return [settings, state];
}
