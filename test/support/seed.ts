import path from 'node:path';
import { openStore } from '../../lib/store/store.js';
import type { Sandbox } from './sandbox.js';

const BATCH = 5000;

/** Writes a long chat straight into a session's store, user and agent in turn. It stops the daemon to do so. */
export async function seedMessages(
  sandbox: Sandbox,
  session: string,
  count: number,
  textOf = (n: number) => `Message ${n}`,
) {
  await sandbox.stopDaemon();
  const store = await openStore(path.join(sandbox.octHome, 'oct.db'));
  for (let first = 1; first <= count; first += BATCH) {
    const numbers = Array.from({ length: Math.min(BATCH, count - first + 1) }, (_, index) => first + index);
    await store.journal.commit({
      session,
      events: numbers.map((n) => ({
        type: 'message',
        id: `seed-${n}`,
        role: n % 2 ? 'user' : 'assistant',
        text: textOf(n),
      })),
    });
  }
  await store.close();
}
