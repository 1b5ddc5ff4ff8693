import * as Type from 'typebox';
import { composeNote } from '../../lib/agent/note.js';
import { scrubEvent } from '../../lib/secrets/scrub-event.js';
import { findChat, findTarget } from '../targets.js';
import { identifier, note, session, shape } from './fields.js';
import { method } from './method.js';

export const agentMethods = [
  method(
    'agent.status',
    'agent',
    shape({
      session,
      message: note,
      stage: Type.Optional(identifier),
      percent: Type.Optional(Type.Number({ minimum: 0, maximum: 100 })),
    }),
    async (params, call) => (await findChat(call, params.session)).postStatus(params),
  ),

  method(
    'agent.ask',
    'agent',
    shape({ session, summary: note, question: note, options: Type.Optional(Type.Array(note, { maxItems: 20 })) }),
    async ({ session: ref, ...request }, call) => {
      const question = (await findChat(call, ref)).ask({ kind: 'question', ...request });
      if (call.signal.aborted) question.withdraw();
      call.signal.addEventListener('abort', () => question.withdraw());
      return question.ended;
    },
  ),

  method('agent.note', 'agent', shape({ session }), async (params, call) => {
    const pins = (await findTarget(call, params.session)).session?.pins ?? [];
    return { note: composeNote(pins) };
  }),

  method(
    'approval.answer',
    'owner',
    shape({ session, id: Type.Optional(identifier), answer: note }),
    async (params, call) => {
      const { approvals } = await findChat(call, params.session);
      return scrubEvent(call.daemon.vault.scrubber, await approvals.answer(params.id, params.answer));
    },
  ),
];
