import { existsSync } from 'node:fs';
import { hasCode, OctError } from '../../protocol/errors.js';
import type { Message, Saved } from '../../protocol/events.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Params, Result } from '../../protocol/methods.js';
import type { Attachment, Environment } from '../../protocol/sessions.js';
import type { LiveSession } from '../live-session.js';
import { composeMessage, hashAttachments, isSameMessage, resolveReferences, titleOf } from './message.js';
import { isOpenInTerminal, terminalBusy } from '../terminal/in-use.js';

/** Saves a message and queues its turn. A repeat gets the first one's outcome, even where a new one would be refused. */
export async function sendMessage(chat: LiveSession, params: Params<'message.send'>): Promise<Result<'message.send'>> {
  const { journal, events } = chat.services.store;
  const { fileRefs = [], env } = params;
  const files = fileRefs.length > 0 ? await resolveReferences(chat.services, chat.id, fileRefs) : [];
  const message = composeMessage(params, files);
  if (files.length > 0) message.attachmentsHash = await hashAttachments(files);
  const fresh = chat.lock.free;
  await chat.refresh();
  const steer = params.steer === true && files.length === 0;
  const offered = steer && isSteerable(chat) ? { steer } : undefined;
  const refusal = findRefusal(chat, files) ?? (offered && chat.working ? undefined : launchFault(chat, env));

  const [saved] = refusal
    ? []
    : await journal.commit({
        session: chat.id,
        once: true,
        events: [message, { type: 'turn', id: message.turn, state: 'queued', message: message.id, ...offered }],
        update: ({ title }) => ({ title: title ?? titleOf(message.text), updated: new Date().toISOString() }),
      });
  if (saved) {
    if (!chat.closed) chat.turns.add({ message, env, fresh, steer });
    return { message: saved as Saved<Message>, turn: message.turn };
  }

  const first = await events.message(chat.id, message.id);
  if (first?.turn !== undefined && isSameMessage(first, message)) return { message: first, turn: first.turn };
  if (first) throw new OctError('conflict', `The id ${message.id} belongs to another message; choose a new one.`);
  throw refusal ?? new OctError('not_found', `The session ${chat.id} has been removed.`);
}

/** Only a vendor is, and only a vendor has a home. */
function isSteerable({ turns, record }: LiveSession): boolean {
  const { engine } = turns.running[0]?.session ?? record;
  return record.installations[engine]?.home !== undefined;
}

function findRefusal({ reclaim, record, turns }: LiveSession, files: Attachment[]): OctError | undefined {
  if (reclaim || isOpenInTerminal(record)) return terminalBusy();
  const missing = files.find(({ path }) => !existsSync(path));
  if (missing) return new OctError('invalid', `${missing.path} has been moved or deleted; attach the file again.`);
  if (turns.waitingCount < LIMITS.queuedTurns) return undefined;
  return new OctError('busy', `A session queues at most ${LIMITS.queuedTurns} messages; try again later.`);
}

/** A wrong config or a missing login would fail the turn, and use up the message's id. */
function launchFault({ agent, record }: LiveSession, env: Environment | undefined): unknown {
  try {
    agent.plan(record, env);
    return undefined;
  } catch (error) {
    return hasCode(error, 'invalid') ? error : undefined;
  }
}
