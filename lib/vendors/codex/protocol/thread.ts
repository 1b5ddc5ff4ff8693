import { CODEX_HOOK_MATCHER, CODEX_NOTE_TOKENS } from '../integration.js';
import { shellLine } from '../../../config/shell-line.js';
import { asObject, asObjects, asString, type Json } from '../../../protocol/json.js';
import type { Launch, Outcome } from '../../../engines/engine.js';
import { failure, notReadOnly, untrustedNotice, type DriverIo } from '../../../engines/cli/driver.js';
import { findDefaultModel } from './default-model.js';
import { approvingHooks, READ_ONLY_POLICY, READ_ONLY_PROFILE, readOnlyConfig, withoutHooks } from './read-only.js';
import type { Rpc } from './rpc.js';
import {
  chatConfig,
  initialize,
  maintenanceConfig,
  overlay,
  SANDBOXES,
  threadSettings,
  type UserSettings,
} from './settings.js';
import { withoutUntrustedSkills } from './trust.js';
import { gateCommand } from './tool-gate.js';

export interface Thread {
  id: string;
  rollout: string;
  model: string;
  /** The thread's effort, sandbox policy and mode when it was opened. */
  effort: unknown;
  sandbox: unknown;
  planning: boolean;
  /** Whether oct's hook will run. The user, or their organisation, may have switched hooks off. */
  hooked: boolean;
}

/**
 * Adds two hooks. One gives the note after an automatic compaction, or after one made in a terminal. The other makes
 * tools wait for the snapshot.
 */
export function hookArguments(launch: Launch): string[] {
  const { purpose, hook } = launch;
  if (purpose === 'maintenance') return [];
  const handler = `{type="command",command=${JSON.stringify(shellLine({}, hook))},additionalContextLimit=${CODEX_NOTE_TOKENS}}`;
  const gate = gateCommand(launch);
  return [
    '-c',
    `hooks.SessionStart=[{matcher="${CODEX_HOOK_MATCHER}",hooks=[${handler}]}]`,
    ...(gate ? ['-c', `hooks.PreToolUse=[{hooks=[{type="command",command=${JSON.stringify(gate)}}]}]`] : []),
  ];
}

/** Starts or resumes the thread. */
export function openThread(rpc: Rpc, io: DriverIo, launch: Launch, opened: (thread: Thread) => void): void {
  const { cwd, conversation, permissions, purpose } = launch;
  const sandbox = SANDBOXES[permissions];
  let hooks: Json[] = [];
  let model: string | undefined;

  initialize(rpc, cwd, chooseModel, (error) => io.abandon(failure(error)));

  function chooseModel(user: UserSettings): void {
    if (user.distrusted) io.emit(untrustedNotice('Codex'));
    const openWith = (chosen: string | undefined): void => {
      model = chosen;
      if (purpose === 'chat') withoutUntrustedSkills(rpc, launch, user, (skills) => openChat(user, skills));
      else open({ ...threadSettings(launch, user, maintenanceConfig(user)), sandbox }, opened);
    };
    if (launch.model || !conversation || launch.keepsModel) openWith(launch.model);
    else findDefaultModel(rpc, user, openWith);
  }

  function openChat(user: UserSettings, skills: Json | undefined): void {
    if (skills && !user.distrusted) io.emit(untrustedNotice('Codex'));
    rpc.call('hooks/list', { cwds: [cwd] }, ({ data }) => {
      const listed = asObjects(asObjects(data)[0]?.hooks);
      hooks = ownHooks(launch, listed);
      const config = { ...chatConfig(launch, user, hooks), ...skills };
      if (permissions === 'read-only') openReadOnly(user, config, approvingHooks(listed));
      else open({ ...threadSettings(launch, user, config), sandbox }, opened);
    });
  }

  function openReadOnly(user: UserSettings, config: Json, approving: Json[]): void {
    if (approving.some(({ isManaged }) => isManaged))
      return io.abandon(
        failure("Codex cannot be made read-only, since your organisation's hook can approve commands."),
      );
    const restrict = (method: string, params: Json, next: (result: Json) => void): void =>
      rpc.call(method, params, (result, error) => (error ? io.abandon(notReadOnly('Codex', error)) : next(result)));
    restrict('mcpServerStatus/list', { detail: 'toolsAndAuthOnly' }, ({ data }) => {
      const restricted = overlay(config, withoutHooks(approving), readOnlyConfig(launch, user, asObjects(data)));
      open({ ...threadSettings(launch, user, restricted), permissions: READ_ONLY_PROFILE }, (thread) =>
        restrict('thread/settings/update', { threadId: thread.id, sandboxPolicy: READ_ONLY_POLICY }, () =>
          opened(thread),
        ),
      );
    });
  }

  function open(settings: Json, next: (thread: Thread) => void): void {
    // A new thread is given no `cwd`, since Codex would then trust the repository and run its MCP servers.
    const target = conversation ? { threadId: conversation, cwd, excludeTurns: true } : {};
    rpc.call(
      conversation ? 'thread/resume' : 'thread/start',
      { ...settings, model, ...target },
      ({ thread, model: running, reasoningEffort: effort, sandbox: policy, collaborationMode }, error) => {
        const id = asString(asObject(thread).id);
        if (error) io.abandon(refusal(error));
        else if (!id || id !== (conversation ?? id))
          io.abandon(failure('Codex did not open the thread that it was asked for.'));
        else
          next({
            id,
            rollout: asString(asObject(thread).path),
            model: asString(running),
            effort,
            sandbox: policy,
            planning: asObject(collaborationMode).mode === 'plan',
            hooked: hooks.length > 0,
          });
      },
    );
  }
}

/** Adds a message that the model reads and no chat shows. It lasts until the next compaction. */
export function injectMessage(rpc: Rpc, thread: Thread, text: string, settle: (error?: string) => void): void {
  const message = { type: 'message', role: 'developer', content: [{ type: 'input_text', text }] };
  rpc.call('thread/inject_items', { threadId: thread.id, items: [message] }, (_, error) => settle(error));
}

function ownHooks(launch: Launch, hooks: Json[]): Json[] {
  const commands = [shellLine({}, launch.hook), gateCommand(launch)];
  return hooks.filter(({ source, command }) => source === 'sessionFlags' && commands.includes(asString(command)));
}

function refusal(error: string): Outcome {
  if (/no rollout found|invalid (session|thread) id/.test(error)) return failure(error, 'lost');
  if (error.includes('already has an active writer')) {
    return failure('Another Codex process has this conversation open; close it and try again.', 'in_use');
  }
  return failure(error);
}
