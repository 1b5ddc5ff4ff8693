import { randomUUID } from 'node:crypto';
import type { Chat } from '../conversation/chat.js';
import { afterCompaction } from '../conversation/context-gauge.js';
import type { Plan } from '../conversation/plan.js';
import { Scribe, withConversation } from '../conversation/scribe.js';
import { markTranscriptRead } from '../conversation/terminal-import.js';
import type { Outcome } from '../engines/engine.js';
import type { Compaction } from '../protocol/events.js';
import { runMaintenance } from './job.js';

/** Has the vendor compact its own conversation. Whatever comes of it, the id, fingerprint and cursor stay. */
export async function compactWithVendor(
  chat: Chat,
  plan: Plan,
  focus: string | undefined,
): Promise<Compaction & Pick<Outcome, 'cause'>> {
  const { engine } = plan.session;
  const scribe = new Scribe(chat.services, plan.session);
  let compaction: Compaction = {
    type: 'compaction',
    id: randomUUID(),
    state: 'running',
    trigger: 'manual',
    method: 'vendor',
  };
  void scribe.write([compaction]);

  const { outcome, usage } = await runMaintenance(
    chat,
    plan,
    (process) => process.compact(focus),
    (event) => {
      if (event.type !== 'compacted') return;
      const { tokensBefore, tokensAfter, summary } = event;
      compaction = { ...compaction, tokensBefore, tokensAfter, summary };
      void scribe.write([], (record) => afterCompaction(record, engine));
    },
  );

  const ended: Compaction =
    outcome.state === 'done'
      ? { ...compaction, state: 'done' }
      : { ...compaction, state: 'failed', error: outcome.error ?? `${engine} did not compact the conversation.` };
  await scribe.write([{ type: 'usage', purpose: 'cli_compaction', engine, ...usage }, ended], (record) =>
    withConversation(record, engine, { synced: new Date().toISOString() }),
  );
  await markTranscriptRead(chat.services, chat.id);
  return { ...ended, cause: outcome.cause };
}
