import type { Services } from '../../lib/conversation/services.js';
import type { Saved } from '../../lib/protocol/events.js';
import { oneLine } from '../../lib/protocol/plain-text.js';
import type { PushMessage } from '../../lib/protocol/push.js';

/** A push service accepts 4096 bytes, and one character can take three. */
const TITLE_CHARACTERS = 80;
const BODY_CHARACTERS = 240;

type Sources = Pick<Services, 'store' | 'vault'>;

/** Returns undefined if the session has been removed. */
export async function pushMessageFor(sources: Sources, event: Saved): Promise<PushMessage | undefined> {
  const body = await describe(sources, event);
  const record = sources.store.journal.sessions.get(event.session)?.record;
  if (!record) return undefined;
  const { scrubber } = sources.vault;
  const title = record.name ?? record.title ?? 'New session';
  // The text is scrubbed before it is shortened, because the scrubber would not recognise half of a secret.
  return {
    session: record.id,
    title: oneLine(scrubber.scrub(title), TITLE_CHARACTERS),
    body: oneLine(scrubber.scrub(body), BODY_CHARACTERS),
  };
}

async function describe({ store }: Sources, event: Saved): Promise<string> {
  if (event.type === 'approval') return `Needs an answer: ${event.question ?? event.command ?? event.summary}`;
  if (event.type !== 'turn' || event.state === 'stopped') return 'The turn was stopped.';
  if (event.state === 'failed') return `The turn failed. ${event.error ?? ''}`;
  const answer = event.answer === undefined ? undefined : await store.events.message(event.session, event.answer);
  return answer?.text.trim() || 'The turn has ended.';
}
