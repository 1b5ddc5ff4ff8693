import { handOff } from '../../lib/compaction/handoff.js';
import { adoptedSession, refuseLeftBehind } from '../../lib/conversation/terminal/adoption.js';
import { newSession } from '../../lib/conversation/settings.js';
import { lendToTerminal } from '../../lib/conversation/terminal/resume.js';
import { OctError } from '../../lib/protocol/errors.js';
import { differingSetting } from '../../lib/protocol/sessions.js';
import { findChat, findForGood, findTarget } from '../targets.js';
import { env, flag, identifier, session, settings, shape } from './fields.js';
import { method, peerOf } from './method.js';

/** How a session begins, changes hands and ends. */
export const lifecycleMethods = [
  method('session.create', 'owner', shape({ ...settings, reuse: flag }), async (params, { daemon, caller }) => {
    const record = newSession(daemon, { ...params, cwd: params.cwd ?? caller.cwd }, params.env);
    return daemon.sessions.view(await daemon.sessions.create(record, params.env, { reuse: params.reuse }));
  }),

  method('session.adopt', 'owner', shape({ conversation: identifier, ...settings }), async (params, call) => {
    const { sessions } = call.daemon;
    const { session: holder, conversation } = await findTarget(call, params.conversation);
    if (holder) refuseLeftBehind(holder, params.conversation);
    const option = holder && differingSetting(sessions.view(holder.id), params);
    if (option) {
      throw new OctError(
        'conflict',
        `It is the session ${holder.id} already, with another --${option}; use "oct-session set".`,
      );
    }
    // Adopting twice is no error, and gives the same session.
    const id =
      holder?.id ??
      (await sessions.create(
        { ...adoptedSession(call.daemon, conversation!, params, params.env), keepsModel: params.model === undefined },
        params.env,
      ));
    await sessions.chat(id).refresh();
    return sessions.view(id);
  }),

  method('session.handoff', 'owner', shape({ session, ...settings, shareRecall: flag }), async (params, call) => {
    const { sessions } = call.daemon;
    const { record, change } = await handOff(await findChat(call, params.session), params);
    return sessions.view(await sessions.create(record, params.env, change));
  }),

  method('session.resume', 'owner', shape({ session, env }), async (params, call) => {
    if (call.door !== 'socket') throw new OctError('invalid', "A conversation resumes only on the daemon's machine.");
    const { closed } = peerOf(call);
    const chat = await findChat(call, params.session);
    const { program, returned } = await lendToTerminal(chat, params.env, closed);
    const announce = (): void => call.daemon.sessions.announce(chat.id);
    announce();
    void returned.finally(announce);
    return program;
  }),

  method('session.reclaim', 'owner', shape({ session }), async (params, call) => ({
    imported: (await (await findChat(call, params.session)).reclaim?.()) ?? 0,
  })),

  method('session.clear', 'owner', shape({ session }), async (params, call) => {
    const chat = await findForGood(call, params.session);
    await chat.clear();
    return call.daemon.sessions.view(chat.id);
  }),

  method('session.remove', 'owner', shape({ session }), async (params, call) => {
    const { sessions, keys } = call.daemon;
    const removed = sessions.view((await findForGood(call, params.session)).id);
    await keys.revokeAll(removed.id);
    await sessions.remove(removed.id);
    return removed;
  }),
];
