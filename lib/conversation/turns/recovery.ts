import type { LifecycleEvent } from '../../store/pending-session.js';
import type { LiveSession } from '../live-session.js';
import { endOpenWork } from './endings.js';
import { ownUntilNow } from '../context/saved-conversation.js';

const isQueued = (event: LifecycleEvent): boolean => event.type === 'turn' && event.state === 'queued';

/** At start-up: ends what a daemon that died left running, and carries on with the queue. */
export async function recover(chat: LiveSession): Promise<void> {
  const { journal, events } = chat.services.store;
  const open = [...journal.get(chat.id).open.values()];
  const interrupted = open.find((event) => !isQueued(event));
  if (interrupted) {
    // Not awaited, so that a daemon starts on a full disk. It commits ahead of any later change all the same.
    void journal.commit({
      session: chat.id,
      onStall: () => {},
      ending: (stored) => endOpenWork(stored, 'failed', 'The daemon ended before this did.', isQueued),
      update: (record, seq) => {
        // A vendor that had taken the message also knows what it has said since.
        const seen = (record.conversations[record.engine]?.cursor ?? 0) >= interrupted.seq;
        return ownUntilNow(record, record.engine, seen ? seq : undefined);
      },
    });
  }
  for (const turn of open) {
    if (turn.type !== 'turn' || !isQueued(turn)) continue;
    const message = (await events.message(chat.id, turn.message!))!;
    chat.turns.add({ message: { ...message, turn: turn.id }, env: undefined, steer: false, fresh: false });
  }
}
