import { ownProgram } from '../../config/installation.js';
import { shellLine } from '../../config/shell-line.js';
import { asList, asObject, asString } from '../../protocol/json.js';
import type { Environment } from '../../protocol/sessions.js';
import type { ConfigFile, Table } from './config-file.js';

export interface HookGroup {
  matcher: string;
  hooks: [Table];
}

const SESSION_START = ['hooks', 'SessionStart'];
const HOOK_TIMEOUT_SECONDS = 10;

/** Whatever becomes of oct, or of the Node that runs it, the vendor sees a hook that succeeds. */
export function hookGroup(matcher: string, env: Environment, more: Table = {}): HookGroup {
  const command = `${shellLine(env, ownProgram('oct-hook'))} 2>/dev/null || true`;
  return { matcher, hooks: [{ type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS, ...more }] };
}

function isOwnHook(hook: unknown): boolean {
  return /\/bin\/oct-hook\b.* \|\| true$/.test(asString(asObject(hook).command));
}

/** Where oct's hooks are now: the position of each among the groups, and inside its group. */
export function findHooks(file: ConfigFile): [group: number, hook: number][] {
  return file
    .list(SESSION_START)
    .flatMap((group, index) =>
      hooksOf(group).flatMap((hook, inner): [number, number][] => (isOwnHook(hook) ? [[index, inner]] : [])),
    );
}

/**
 * Makes `wanted` oct's only hook, or takes oct's hooks out. With `keepPlaces` no other group moves: an empty one
 * stands in for ours where need be.
 */
export function setHook(file: ConfigFile, wanted: HookGroup | undefined, { keepPlaces = false } = {}): void {
  const vacant = { hooks: [] };
  const groups = file.list(SESSION_START).map((group) => {
    const others = hooksOf(group).filter((hook) => !isOwnHook(hook));
    if (others.length === hooksOf(group).length) return group;
    return others.length > 0 ? { ...(group as Table), hooks: others } : vacant;
  });
  if (wanted) groups[groups.includes(vacant) ? groups.indexOf(vacant) : groups.length] = wanted;
  while (groups.at(-1) === vacant) groups.pop();
  file.set(SESSION_START, keepPlaces ? groups : groups.filter((group) => group !== vacant));
}

function hooksOf(group: unknown): unknown[] {
  return asList(asObject(group).hooks);
}

/** Sets oct's MCP server, keeping what the user added to it; without `env`, takes it out. */
export function setServer(file: ConfigFile, servers: string, env: Environment | undefined, more: Table = {}): void {
  const keys = [servers, 'oct'];
  const present = file.table(keys);
  if (present && ![present.command, present.args].flat().some((word) => String(word).endsWith('oct-mcp'))) {
    if (env) throw file.refuse('already has another MCP server named "oct"; rename that');
    return;
  }
  file.set(
    keys,
    env && { ...present, ...ownProgram('oct-mcp'), ...more, env: { ...file.table([...keys, 'env']), ...env } },
  );
}
