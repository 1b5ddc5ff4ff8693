import { once } from 'node:events';
import { engineFor } from '../../engines/registry.js';
import { OctError } from '../../protocol/errors.js';
import type { Result } from '../../protocol/methods.js';
import type { Environment } from '../../protocol/sessions.js';
import type { LiveSession } from '../live-session.js';
import { recordLaunch } from '../launch/plan.js';
import { SessionWriter } from '../session-writer.js';
import { importFromTerminal } from './import.js';
import { isOpenInTerminal, terminalBusy } from './in-use.js';

/** Holds the session's lock for the vendor's own terminal UI until `chat.reclaim` is called or the borrower goes. */
export async function lendToTerminal(
  chat: LiveSession,
  callerEnv: Environment | undefined,
  borrowerGone: AbortSignal,
): Promise<{ program: Result<'session.resume'>; returned: Promise<number> }> {
  const { services, record } = chat;
  const plan = chat.agent.plan(record, callerEnv);
  const { installation, engine, env, overrides, model } = plan;
  const { vendor } = engineFor(engine.protocol);
  const conversation = record.conversations[record.engine];
  if (!vendor || !conversation) {
    throw new OctError('conflict', 'This session has no Claude or Codex conversation to resume; send a message first.');
  }
  await services.archiver.protect(installation.home);
  if (chat.reclaim || isOpenInTerminal(record)) throw terminalBusy();
  if (chat.working) {
    throw new OctError('busy', 'The session is in use; try again when it is idle, or stop it.');
  }
  chat.refuseBackgroundWork();

  const reclaimed = new AbortController();
  borrowerGone.addEventListener('abort', () => reclaimed.abort());
  const lent = chat.lock.hold(() => chat.agent.close());
  const returned = chat.lock.hold(async () => {
    if (!reclaimed.signal.aborted && !borrowerGone.aborted) await once(reclaimed.signal, 'abort');
    chat.reclaim = undefined;
    return (await importFromTerminal(services, chat.record)).messages;
  });
  chat.reclaim = () => {
    reclaimed.abort();
    return returned;
  };
  await lent;
  chat.agent.rememberEnvironment(plan.account.env);
  recordLaunch(new SessionWriter(services, record), plan);
  const { args, release } = vendor.resume({
    config: engine,
    cwd: record.cwd,
    env,
    overrides,
    model,
    conversation: conversation.id,
  });
  void returned.then(release, release);
  return { program: { command: installation.executable!.file, args, cwd: record.cwd, env }, returned };
}
