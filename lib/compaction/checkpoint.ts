import { randomUUID } from 'node:crypto';
import type { TurnEnd } from '../conversation/launch/agent.js';
import {
  CHARACTERS_PER_TOKEN,
  HISTORY_SHARE,
  lengthOf,
  quoteDialogue,
  readSinceCheckpoint,
  roomIn,
  type Unseen,
} from '../conversation/context/catch-up.js';
import type { LiveSession } from '../conversation/live-session.js';
import { newCompaction } from '../conversation/new-events.js';
import type { Plan } from '../conversation/launch/plan.js';
import { afterCompaction } from '../conversation/context/saved-conversation.js';
import { SessionWriter } from '../conversation/session-writer.js';
import type { Compaction, Usage } from '../protocol/events.js';
import type { Environment } from '../protocol/sessions.js';
import { runMaintenance } from './job.js';

const KEPT_MESSAGES = 4;
/** Of a history that fills the model more times than this, only the newest part is summarised. */
const MOST_FILLS = 8;

/** For an engine whose config gives no `contextWindow`. Few models hold less. */
const DEFAULT_WINDOW = 32_000;

/** An automatic pass must save this share, and after one that did not, the context must grow by it. */
const WORTHWHILE = 0.1;

/** The size of each chat's context when an automatic pass last came to nothing. */
const futileAt = new WeakMap<LiveSession, number>();

/** Whether there is anything older than the last few messages. */
export async function canCheckpoint({ services, record }: LiveSession): Promise<boolean> {
  return (await services.store.events.dialogue(record.id, record.checkpoint?.through ?? 0, KEPT_MESSAGES)).more;
}

export async function checkpointByHand(chat: LiveSession, plan: Plan, focus: string | undefined): Promise<Compaction> {
  const context = await readSinceCheckpoint(chat.services.store.events, plan.session);
  const writer = new SessionWriter(chat.services, plan.session);
  const running = newCompaction('manual', 'checkpoint');
  void writer.write([running]);
  const pass = await summarise(chat, plan, context, focus);
  return save(writer, running, pass);
}

/** After a turn, under its lock. */
export async function checkpointIfFull(chat: LiveSession, env: Environment | undefined): Promise<void> {
  const { services, record } = chat;
  const { protocol, contextWindow = DEFAULT_WINDOW } = services.config().engines[record.engine] ?? {};
  if (protocol !== 'command' && protocol !== 'openai') return;

  const context = await readSinceCheckpoint(services.store.events, record);
  const tokens = tokensIn(context);
  const share = Math.max(tokens / contextWindow, (record.contextPercent[record.engine] ?? 0) / 100);
  const full = share >= HISTORY_SHARE || context.cut;
  const futile = futileAt.get(chat);
  if (!full || context.messages.length <= KEPT_MESSAGES) return;
  if (futile !== undefined && tokens >= futile && tokens < futile * (1 + WORTHWHILE)) return;

  const writer = new SessionWriter(services, record);
  const pass = await summarise(chat, chat.agent.plan(record, env), context, undefined);
  const { state, tokensAfter = tokens } = pass.result;
  const worthwhile = tokensAfter <= tokens * (1 - WORTHWHILE);
  if (!worthwhile) futileAt.set(chat, tokens);
  if (state === 'done' && !worthwhile) {
    await writer.write(pass.usage);
    return;
  }
  const running = newCompaction('auto', 'checkpoint');
  void writer.write([running]);
  await save(writer, running, pass);
}

interface Pass {
  result: Pick<Compaction, 'state' | 'tokensBefore' | 'tokensAfter' | 'summary' | 'error'>;
  through: number;
  /** One for each request. */
  usage: Usage[];
}

/** What is too much for one request goes in pieces, each with the summary of those before it. */
async function summarise(chat: LiveSession, plan: Plan, context: Unseen, focus: string | undefined): Promise<Pass> {
  // Huge messages fill a page with fewer than would be kept.
  const older = context.messages.slice(0, Math.max(1, context.messages.length - KEPT_MESSAGES));
  const room = roomIn(plan.engine.contextWindow ?? DEFAULT_WINDOW);
  const pass = { through: older.at(-1)!.seq, usage: [] as Usage[] };
  let rest = quoteDialogue({ messages: older, cut: context.cut }, MOST_FILLS * room);
  let summary = context.summary ?? '';
  // A handoff's brief may itself be too long.
  if (summary.length > room / 2) [summary, rest] = ['', `${summary}\n${rest}`];
  while (rest !== '') {
    const piece = rest.slice(0, Math.max(room / 2, room - summary.length));
    rest = rest.slice(piece.length);
    const { outcome, usage, text } = await ask(chat, plan, promptFor(piece.toWellFormed(), summary, focus));
    pass.usage.push({ type: 'usage', purpose: 'checkpoint', engine: plan.session.engine, ...usage });
    if (outcome.state !== 'done' || text === '') {
      const { error = 'The engine gave an empty summary, so nothing was changed.' } = outcome;
      return { ...pass, result: { state: 'failed', error } };
    }
    summary = text;
  }
  const tokensAfter = tokensIn({ summary, messages: context.messages.slice(older.length) });
  return { ...pass, result: { state: 'done', summary, tokensBefore: tokensIn(context), tokensAfter } };
}

function promptFor(dialogue: string, summary: string, focus: string | undefined): string {
  return [
    'Summarise the conversation below for an assistant who will carry it on without seeing it.',
    'Keep the goals, decisions, open questions, and exact names, paths, numbers and errors. Reply with the summary alone.',
    ...(focus ? [`Give most room to this: ${focus}`] : []),
    ...(summary ? [`<earlier-summary>\n${summary}\n</earlier-summary>`] : []),
    dialogue,
  ].join('\n');
}

async function ask(chat: LiveSession, plan: Plan, text: string): Promise<TurnEnd & { text: string }> {
  const parts: string[] = [];
  const end = await runMaintenance(
    chat,
    plan,
    (process) => process.send({ id: randomUUID(), text, earlier: [] }),
    (event) => event.type === 'text' && parts.push(event.text),
  );
  return { ...end, text: parts.join('\n\n').trim() };
}

async function save(writer: SessionWriter, running: Compaction, { result, through, usage }: Pass): Promise<Compaction> {
  const ended = { ...running, ...result };
  const { summary } = result;
  await writer.write([...usage, ended], (record) =>
    summary === undefined ? {} : { ...afterCompaction(record, usage[0]!.engine), checkpoint: { summary, through } },
  );
  return ended;
}

function tokensIn(context: Pick<Unseen, 'summary' | 'messages'>): number {
  return Math.ceil(lengthOf(context) / CHARACTERS_PER_TOKEN);
}
