import type { LifecycleEvent } from '../../store/pending-session.js';
import type { Store } from '../../store/store.js';
import type { LiveSession } from '../live-session.js';
import { endOpenWork } from './endings.js';
import { workEnded } from '../context/saved-conversation.js';

const isQueued = (event: LifecycleEvent): boolean => event.type === 'turn' && event.state === 'queued';

/** At start-up: ends what a daemon that died left running, and carries on with the queue. */
export async function recover(
  { journal, events }: Store,
  { id, turns }: Pick<LiveSession, 'id' | 'turns'>,
): Promise<void> {
  const open = [...journal.get(id).open.values()];
  const interrupted = open.find((event) => !isQueued(event));
  if (interrupted) {
    // Not awaited, so that a daemon starts on a full disk. It commits ahead of any later change all the same.
    void journal.commit({
      session: id,
      onStall: () => {},
      ending: (stored) => endOpenWork(stored, 'failed', 'The daemon ended before this did.', isQueued),
      update: (record, seq) => {
        // A vendor that had taken the message also knows what it has said since.
        const seen = (record.conversations[record.engine]?.cursor ?? 0) >= interrupted.seq;
        return workEnded(record, record.engine, seen ? seq : undefined);
      },
    });
  }
  for (const turn of open) {
    if (turn.type !== 'turn' || !isQueued(turn)) continue;
    const message = (await events.message(id, turn.message!))!;
    turns.add({ message: { ...message, turn: turn.id } });
  }
}
