import { CODEX_DIRECT_TOOLS, CODEX_HOOK_MATCHER, CODEX_NOTE_TOKENS } from '../../config/codex.js';
import { shellLine } from '../../config/shell-line.js';
import { asObject, asObjects, asString, type Json } from '../../protocol/json.js';
import type { Permissions } from '../../protocol/sessions.js';
import type { Launch, Outcome } from '../engine.js';
import { failure, untrustedNotice, type Wire } from '../vendor/dialogue.js';
import { OWN_TOOL_SECONDS } from '../vendor/prompts.js';
import type { Rpc } from './rpc.js';

export interface Thread {
  id: string;
  rollout: string;
  /** Whether oct's hook will run. The user, or their organisation, may have switched hooks off. */
  hooked: boolean;
}

/** What the sandbox forbids is asked for. The policy `never` is not used, since it refuses questions too. */
const SANDBOXES: Record<Permissions, string> = {
  'read-only': 'read-only',
  ask: 'read-only',
  edits: 'workspace-write',
  full: 'danger-full-access',
};

const FEATURES = {
  'features.unbounded_connection_retries': false,
  // A snapshot holds the whole environment, with the session's key and secrets, in a file that anyone may read.
  'features.shell_snapshot': false,
};

const INITIALIZE = { clientInfo: { name: 'oct', version: '1' }, capabilities: { experimentalApi: true } };

/** The hook serves the compactions that oct did not ask for: automatic ones, and those made in a terminal. */
export function hookArguments({ purpose, hook }: Launch): string[] {
  if (purpose === 'maintenance') return [];
  const handler = `{type="command",command=${JSON.stringify(shellLine({}, hook))},additionalContextLimit=${CODEX_NOTE_TOKENS}}`;
  return ['-c', `hooks.SessionStart=[{matcher="${CODEX_HOOK_MATCHER}",hooks=[${handler}]}]`];
}

/** Starts or resumes the thread. oct's settings go with the request, so that no file of the user's changes. */
export function openThread(rpc: Rpc, wire: Wire, launch: Launch, opened: (thread: Thread) => void): void {
  const { cwd, conversation, model, permissions, purpose } = launch;
  const fail = (why: Outcome): void => wire.abandon(why);
  rpc.call('initialize', INITIALIZE, (_, error) => {
    if (error) return fail(failure(error));
    rpc.notify('initialized');
    // If the settings cannot be read, the thread will not open either, and Codex says why then.
    rpc.call('config/read', { cwd, includeLayers: true }, ({ config, layers }) => {
      const user = asObject(config);
      if (asObjects(layers).some(({ disabledReason }) => disabledReason)) wire.emit(untrustedNotice('Codex'));
      if (purpose === 'maintenance') open(user, []);
      else rpc.call('hooks/list', { cwds: [cwd] }, ({ data }) => open(user, ownHooks(launch, asObjects(data))));
    });
  });

  function open(user: Json, hooks: Json[]): void {
    const config = purpose === 'maintenance' ? maintenanceConfig(user) : chatConfig(launch, hooks);
    const settings = {
      model,
      sandbox: SANDBOXES[permissions],
      approvalPolicy: 'on-request',
      approvalsReviewer: 'user',
      developerInstructions: [asString(user.developer_instructions), launch.instructions].filter(Boolean).join('\n\n'),
      config: { ...config, ...FEATURES },
    };
    // A start that names its directory marks the repository as trusted, and runs the MCP servers that it defines.
    const params = conversation ? { ...settings, threadId: conversation, cwd, excludeTurns: true } : settings;
    rpc.call(conversation ? 'thread/resume' : 'thread/start', params, ({ thread }, error) => {
      const id = asString(asObject(thread).id);
      if (error) fail(refusal(error));
      else if (!id || id !== (conversation ?? id))
        fail(failure('Codex did not open the thread that it was asked for.'));
      else opened({ id, rollout: asString(asObject(thread).path), hooked: hooks.length > 0 });
    });
  }
}

/** Adds a message that the model reads and no chat shows. It lasts until the next compaction. */
export function injectMessage(rpc: Rpc, thread: Thread, text: string, settle: (error?: string) => void): void {
  const message = { type: 'message', role: 'developer', content: [{ type: 'input_text', text }] };
  rpc.call('thread/inject_items', { threadId: thread.id, items: [message] }, (_, error) => settle(error));
}

function ownHooks({ hook }: Launch, directories: Json[]): Json[] {
  return asObjects(directories[0]?.hooks).filter(
    ({ source, command }) => source === 'sessionFlags' && command === shellLine({}, hook),
  );
}

function chatConfig({ tools }: Launch, hooks: Json[]): Json {
  return {
    // A hook that is not trusted is passed over in silence.
    'hooks.state': Object.fromEntries(
      hooks.map(({ key, currentHash }) => [asString(key), { trusted_hash: currentHash }]),
    ),
    'features.default_mode_request_user_input': true,
    'mcp_servers.oct': {
      ...tools,
      enabled: true,
      // Otherwise the first turn may not wait for it.
      required: true,
      startup_timeout_sec: 60,
      default_tools_approval_mode: 'approve',
      tool_timeout_sec: OWN_TOOL_SECONDS,
      ...CODEX_DIRECT_TOOLS,
    },
  };
}

function maintenanceConfig(user: Json): Json {
  const servers = Object.keys(asObject(user.mcp_servers)).map((name) => [name, { enabled: false }]);
  return {
    mcp_servers: Object.fromEntries(servers),
    'features.plugins': false,
    'features.apps': false,
    'features.goals': false,
  };
}

function refusal(error: string): Outcome {
  if (/no rollout found|invalid (session|thread) id/.test(error)) return failure(error, 'lost');
  if (error.includes('already has an active writer')) {
    return failure('Another Codex process has this conversation open; close it and try again.', 'in_use');
  }
  return failure(error);
}
