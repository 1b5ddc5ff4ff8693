import path from 'node:path';
import { claudeStateFile, octPaths, vendorHomes } from '../../config/paths.js';
import { ConfigFile } from './config-file.js';
import { hookGroup, setHook, setServer } from './entries.js';
import { json } from './json.js';
import { readRecord } from './record.js';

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
  if (install && !rules.includes(RECALL_RULE)) settings.set(ALLOWED, [...rules, RECALL_RULE]);
  if (!install && readRecord(octPaths(env).setup, settings).rules.includes(RECALL_RULE)) {
    const others = rules.filter((rule) => rule !== RECALL_RULE);
    settings.set(ALLOWED, others);
  }

  const state = new ConfigFile(claudeStateFile(env), json);
  setServer(state, 'mcpServers', own);
  return [settings, state];
}
