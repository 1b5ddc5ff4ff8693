import { randomUUID } from 'node:crypto';
import { quoteDialogue, readUnseen, type Unseen } from '../conversation/catch-up.js';
import type { Chat } from '../conversation/chat.js';
import { newCompaction } from '../conversation/new-events.js';
import { planLaunch, type Plan } from '../conversation/plan.js';
import { afterCompaction } from '../conversation/record-updates.js';
import { Scribe } from '../conversation/scribe.js';
import type { Compaction, Usage } from '../protocol/events.js';
import type { Environment } from '../protocol/sessions.js';
import { runMaintenance } from './job.js';

const KEPT_MESSAGES = 4;
const CHARACTERS_PER_TOKEN = 4;

/** For an engine whose config gives no `contextWindow`. Few models hold less. */
const DEFAULT_WINDOW = 32_000;
const AUTOMATIC_PERCENT = 80;

/** An automatic pass must save this share, and after one that did not, the context must grow by it. */
const WORTHWHILE = 0.1;

/** The size of each chat's context when an automatic pass last came to nothing. */
const futileAt = new WeakMap<Chat, number>();

/** Whether there is anything older than the last few messages. */
export async function canCheckpoint({ services, record }: Chat): Promise<boolean> {
  return (await services.store.events.dialogue(record.id, record.checkpoint?.through ?? 0, KEPT_MESSAGES)).more;
}

export async function checkpointByHand(chat: Chat, plan: Plan, focus: string | undefined): Promise<Compaction> {
  const context = await readUnseen(chat.services.store.events, plan.session, 0);
  const scribe = new Scribe(chat.services, plan.session);
  const running = newCompaction('manual', 'checkpoint');
  void scribe.write([running]);
  const pass = await summarise(chat, plan, context, focus);
  return save(scribe, running, pass);
}

/** After a turn, under its lock. */
export async function checkpointIfFull(chat: Chat, env: Environment | undefined): Promise<void> {
  const { services, record } = chat;
  const { protocol, contextWindow = DEFAULT_WINDOW } = services.config().engines[record.engine] ?? {};
  const stateless = protocol === 'command' || protocol === 'openai';
  // A vendor that the session goes back to is caught up word for word, which a summary would prevent.
  if (!stateless || Object.keys(record.conversations).length > 0) return;

  const context = await readUnseen(services.store.events, record, 0);
  const tokens = tokensIn(context);
  const percent = Math.max((100 * tokens) / contextWindow, record.contextPercent[record.engine] ?? 0);
  const full = percent >= AUTOMATIC_PERCENT || context.cut;
  const futile = futileAt.get(chat);
  if (!full || context.messages.length <= KEPT_MESSAGES) return;
  if (futile !== undefined && tokens >= futile && tokens < futile * (1 + WORTHWHILE)) return;

  const scribe = new Scribe(services, record);
  const pass = await summarise(chat, planLaunch(services, record, env), context, undefined);
  const { state, tokensAfter = tokens } = pass.result;
  const worthwhile = tokensAfter <= tokens * (1 - WORTHWHILE);
  if (!worthwhile) futileAt.set(chat, tokens);
  if (state === 'done' && !worthwhile) {
    await scribe.write([pass.usage]);
    return;
  }
  const running = newCompaction('auto', 'checkpoint');
  void scribe.write([running]);
  await save(scribe, running, pass);
}

interface Pass {
  result: Pick<Compaction, 'state' | 'tokensBefore' | 'tokensAfter' | 'summary' | 'error'>;
  through: number;
  usage: Usage;
}

async function summarise(chat: Chat, plan: Plan, context: Unseen, focus: string | undefined): Promise<Pass> {
  // Huge messages fill a page with fewer than would be kept.
  const older = context.messages.slice(0, Math.max(1, context.messages.length - KEPT_MESSAGES));
  const text = [
    'Summarise the conversation below for an assistant who will carry it on without seeing it.',
    'Keep the goals, decisions, open questions, and exact names, paths, numbers and errors. Reply with the summary alone.',
    ...(focus ? [`Give most room to this: ${focus}`] : []),
    ...(context.summary ? [`<earlier-summary>\n${context.summary}\n</earlier-summary>`] : []),
    quoteDialogue({ messages: older, cut: context.cut }, Infinity),
  ].join('\n');

  const parts: string[] = [];
  const { outcome, usage } = await runMaintenance(
    chat,
    plan,
    (process) => process.send({ id: randomUUID(), text, earlier: [] }),
    (event) => event.type === 'text' && parts.push(event.text),
  );
  const summary = parts.join('\n\n').trim();
  const tokensAfter = tokensIn({ summary, messages: context.messages.slice(older.length) });
  return {
    result:
      outcome.state === 'done' && summary !== ''
        ? { state: 'done', summary, tokensBefore: tokensIn(context), tokensAfter }
        : { state: 'failed', error: outcome.error ?? 'The engine gave an empty summary, so nothing was changed.' },
    through: older.at(-1)!.seq,
    usage: { type: 'usage', purpose: 'checkpoint', engine: plan.session.engine, ...usage },
  };
}

async function save(scribe: Scribe, running: Compaction, { result, through, usage }: Pass): Promise<Compaction> {
  const ended = { ...running, ...result };
  const { summary } = result;
  await scribe.write([usage, ended], (record) =>
    summary === undefined ? {} : { ...afterCompaction(record, usage.engine), checkpoint: { summary, through } },
  );
  return ended;
}

/** An estimate: a `command` engine reports no usage. */
function tokensIn({ summary = '', messages }: Pick<Unseen, 'summary' | 'messages'>): number {
  return Math.ceil(messages.reduce((sum, { text }) => sum + text.length, summary.length) / CHARACTERS_PER_TOKEN);
}
