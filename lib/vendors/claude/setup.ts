import path from 'node:path';
import { claudeStateFile, octPaths, vendorHomes } from '../../config/paths.js';
import { ConfigFile } from '../../maintenance/setup/config-file.js';
import { editServer, findHooks, ownHook, setHooks, type HookGroup } from '../../maintenance/setup/entries.js';
import { json } from '../../maintenance/setup/json.js';
import { readRecord } from '../../maintenance/setup/record.js';

const ALLOWED = ['permissions', 'allow'];
/** Claude Code asks before it runs any MCP tool, even one that only reads. */
const RECALL_RULE = 'mcp__oct__recall';

const DAY_MS = 86_400_000;
const DEFAULT_RETENTION_DAYS = 30;
/** The least that `cleanupPeriodDays` may be. */
export const SHORTEST_RETENTION_MS = DAY_MS;

export function readClaudeSettings(home: string): ConfigFile {
  return new ConfigFile(path.join(home, 'settings.json'), json);
}

/** How long Claude Code keeps a file after its last change. */
export function retentionMs(home: string): number {
  const { cleanupPeriodDays: days } = readClaudeSettings(home).table([])!;
  return (typeof days === 'number' ? days : DEFAULT_RETENTION_DAYS) * DAY_MS;
}

/** Settings that cannot be read run no hook, so they count as not set up. */
export function isClaudeSetUp(home: string): boolean {
  try {
    return findHooks(readClaudeSettings(home)).length > 0;
  } catch {
    return false;
  }
}

export function editClaude(env: NodeJS.ProcessEnv, install: boolean): ConfigFile[] {
  const { claude: home } = vendorHomes(env);
  const own = { OCT_HOME: octPaths(env).home };

  const settings = readClaudeSettings(home);
  const hadHook = findHooks(settings).length > 0;
  const keepInBackground = ownHook(own, ['--keep'], { async: true, timeout: 600 });
  const hooks: Record<string, HookGroup[]> = {
    SessionStart: [
      { matcher: 'compact', hooks: [ownHook(own, [])] },
      { matcher: 'startup|resume', hooks: [keepInBackground] },
    ],
    Stop: [{ hooks: [keepInBackground] }],
    SessionEnd: [{ hooks: [ownHook(own, ['--keep'])] }],
  };
  for (const [event, groups] of Object.entries(hooks)) setHooks(settings, event, install ? groups : []);

  const rules = settings.list(ALLOWED);
  if (install && !rules.includes(RECALL_RULE)) settings.set(ALLOWED, [...rules, RECALL_RULE]);
  if (!install && readRecord(octPaths(env).setup, settings).rules.includes(RECALL_RULE)) {
    const others = rules.filter((rule) => rule !== RECALL_RULE);
    settings.set(ALLOWED, others);
  }

  const state = new ConfigFile(claudeStateFile(env), json);
  editServer(state, { servers: 'mcpServers', settings: { env: own }, install, hadHook }, env);
  return [settings, state];
}
