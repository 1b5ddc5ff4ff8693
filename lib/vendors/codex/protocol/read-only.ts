// Makes Codex read-only. Its sandbox alone restricts neither MCP tools nor commands that the user's rules allow.
import { existsSync, realpathSync } from 'node:fs';
import { octPaths } from '../../../config/paths.js';
import { asObject, asString, type Json } from '../../../protocol/json.js';
import type { Launch } from '../../../engines/engine.js';
import { overlay, serverNames, type UserSettings } from './settings.js';

export const READ_ONLY_PROFILE = 'oct-read-only';

/**
 * Replaces the profile once the thread is open. The profile's limits stay, but its name, which would break a resume,
 * goes.
 */
export const READ_ONLY_POLICY = { type: 'readOnly', networkAccess: false };

/** `servers` is the answer to `mcpServerStatus/list`. A server that is missing from it gets all its tools disabled. */
export function readOnlyConfig({ env }: Launch, user: UserSettings, servers: Json[]): Json {
  const own = serverNames(user)
    .filter((name) => name !== 'oct')
    .map((name) => ({ mcp_servers: readingTools(name, servers) }));
  const ofPlugins = servers
    .filter(({ pluginId }) => pluginId)
    .map((server) => ({
      plugins: { [asString(server.pluginId)]: { mcp_servers: readingTools(asString(server.name), [server]) } },
    }));
  return overlay(...own, ...ofPlugins, {
    // Codex ignores allow rules when the sandbox hides any file, so this hides one: the owner's key.
    [`permissions.${READ_ONLY_PROFILE}`]: { filesystem: { ':root': 'read', [ownerKeyFile(env)]: 'deny' } },
    'features.apps': false,
  });
}

/** The hooks that could approve a request to leave the sandbox before oct is asked. Takes those of `hooks/list`. */
export function approvingHooks(hooks: Json[]): Json[] {
  return hooks.filter(({ eventName, enabled }) => eventName === 'permissionRequest' && enabled !== false);
}

export function withoutHooks(hooks: Json[]): Json {
  return { 'hooks.state': Object.fromEntries(hooks.map(({ key }) => [asString(key), { enabled: false }])) };
}

/** The sandbox cannot hide a file whose path has a link in it. */
function ownerKeyFile(env: Launch['env']): string {
  const { token } = octPaths(env);
  return existsSync(token) ? realpathSync(token) : token;
}

function readingTools(name: string, servers: Json[]): Json {
  const tools = Object.values(asObject(servers.find((server) => server.name === name)?.tools)).map(asObject);
  const reading = tools.filter(({ annotations }) => asObject(annotations).readOnlyHint === true);
  return { [name]: { enabled_tools: reading.map((tool) => tool.name) } };
}
