import { setTimeout as sleep } from 'node:timers/promises';
import { imageContext } from '../../attachments/image-context.js';
import type { Input, Outcome } from '../../engines/engine.js';
import type { Message } from '../../protocol/events.js';
import type { Environment } from '../../protocol/sessions.js';
import type { Agent } from '../launch/agent.js';
import {
  asEarlier,
  asPreface,
  readSinceCheckpoint,
  readUnseen,
  roomIn,
  WITHHELD_PREFACE,
  type Unseen,
} from '../context/catch-up.js';
import { systemMessage } from '../new-events.js';
import { recordLaunch, type Plan } from '../launch/plan.js';
import { pruneReceipts, recoverLostTurns } from '../context/receipts.js';
import { without } from '../context/saved-conversation.js';
import { importFromTerminal } from '../terminal/import.js';
import { isOpenInTerminal, terminalBusy } from '../terminal/in-use.js';
import type { Turn } from './turn.js';

/** A vendor whose daemon was killed holds its conversation for a moment longer. */
const IN_USE_RETRIES = 3;
const IN_USE_PAUSE_MS = 1000;

/**
 * A hook judges the catch-up along with the message, and only sending less shows which of them it refused. That is left
 * to the user, who sends the same text again: some hooks take a repeat for consent.
 */
const lastRefused = new WeakMap<Agent, { engine: string; text: string; times: number }>();

interface Delivery {
  message: Message;
  env: Environment | undefined;
  /** Called once the engine has the message, and can be steered. */
  onSent: () => void;
  /** Whether time has passed since the message was accepted, in which a terminal may have taken the conversation. */
  waited: boolean;
}

/** Gives a user's message to the engine, after all that the engine has missed, and sees the turn to its end. */
export async function deliver(agent: Agent, turn: Turn, { message, env, onSent, waited }: Delivery): Promise<void> {
  const plan = agent.plan(turn.session, env);
  if (waited && isOpenInTerminal(turn.session)) throw terminalBusy();
  recordLaunch(turn.writer, plan);
  const warm = agent.serves(plan, 'chat');
  if (!warm && agent.hasBackgroundWork) {
    void turn.writer.write([systemMessage('New settings restarted the agent, which ended its background work.')]);
  }
  // A vendor has written all that it will only once it has left.
  if (!warm) await agent.closeWhenIdle();
  await (warm ? pruneReceipts : recoverLostTurns)(turn.writer, plan);
  const text = message.text + (await describeImages(turn, plan, message));
  const { engine } = turn.session;
  const refused = lastRefused.get(agent);
  const refusals = refused?.engine === engine && refused.text === message.text ? refused.times : 0;
  lastRefused.delete(agent);

  for (let attempt = 0; ; attempt++) {
    const mayRetry = ({ cause }: Outcome): boolean =>
      !turn.signal.aborted && cause !== undefined && attempt < (cause === 'lost' ? 1 : IN_USE_RETRIES);
    const input = await composeInput(agent, turn, plan, message.id, text, refusals);
    let retrying = false;
    const { outcome } = await agent.perform({
      plan,
      purpose: 'chat',
      signal: turn.signal,
      start: (process) => {
        process.send(input);
        onSent();
      },
      listener: (event) => {
        retrying = event.type === 'turn_ended' && mayRetry(event.outcome);
        if (!retrying) turn.hear(event);
        if (event.type === 'input_blocked' && event.id === turn.id && !event.kept && input.text !== text) {
          lastRefused.set(agent, { engine, text: message.text, times: refusals + 1 });
          explainBlock(turn);
        }
      },
    });
    if (!retrying) return;
    await agent.close();
    await (outcome.cause === 'lost' ? forgetConversation(turn) : awaitOtherProcess(turn));
  }
}

async function composeInput(
  agent: Agent,
  turn: Turn,
  plan: Plan,
  messageId: string,
  text: string,
  refusals: number,
): Promise<Input> {
  const { services } = turn.writer;
  const { journal, events } = services.store;
  const { record } = journal.get(turn.session.id);
  const withDigest = async (unseen: Unseen): Promise<Unseen> => {
    if (record.used.length === 0 || (unseen.messages.length === 0 && !unseen.summary)) return unseen;
    return { ...unseen, digest: await agent.digest(record, !unseen.cut) };
  };
  if (!plan.vendor) {
    const room = roomIn(plan.engine.contextWindow ?? Infinity, text);
    const unseen = await withDigest(await readSinceCheckpoint(events, record, messageId));
    return { id: turn.id, text, earlier: asEarlier(unseen, record.pins, room) };
  }
  const cursor = record.conversations[plan.session.engine]?.cursor ?? 0;
  const catchUp = asPreface(await withDigest(await readUnseen(events, record, cursor, messageId)), record.pins);
  return { id: turn.id, text: (catchUp && ([catchUp, WITHHELD_PREFACE][refusals] ?? '')) + text };
}

async function describeImages(
  turn: Turn,
  { env, config: { vision } }: Plan,
  { attachments }: Message,
): Promise<string> {
  if (!attachments) return '';
  const { store, log } = turn.writer.services;
  const { analyses } = store.attachments;
  const context = await imageContext(attachments, { vision, env, analyses, log, signal: turn.signal });
  return context && `\n\n${context}`;
}

function explainBlock({ writer, session: { engine } }: Turn): void {
  const text = `The hook also saw what oct put before this message, to catch ${engine} up. If that is what it refused, send the same message again, and it goes with less.`;
  void writer.write([systemMessage(text)]);
}

async function awaitOtherProcess({ writer: { services }, session }: Turn): Promise<void> {
  await sleep(IN_USE_PAUSE_MS);
  await importFromTerminal(services, services.store.journal.get(session.id).record);
}

function forgetConversation({ writer, session: { engine, conversations, used } }: Turn): Promise<unknown> {
  // No vendor has ever had the sample.
  const expected = used.find(({ id }) => id === conversations[engine]?.id)?.home === writer.services.paths.sample;
  const notice = systemMessage(`${engine} has lost this conversation, so a new one starts from the chat's history.`);
  return writer.write(expected ? [] : [notice], (record) => ({
    conversations: without(record.conversations, engine),
    contextPercent: without(record.contextPercent, engine),
  }));
}
