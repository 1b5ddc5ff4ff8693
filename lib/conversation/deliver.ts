import { setTimeout as sleep } from 'node:timers/promises';
import { imageContext } from '../attachments/image-context.js';
import type { Input, Outcome } from '../engines/engine.js';
import type { Message } from '../protocol/events.js';
import type { Environment } from '../protocol/sessions.js';
import type { Agent } from './agent.js';
import { asEarlier, asPreface, readUnseen, WITHHELD_PREFACE } from './catch-up.js';
import { systemMessage } from './new-events.js';
import { planLaunch, type Plan } from './plan.js';
import { without } from './record-updates.js';
import { importFromTerminal } from './terminal-import.js';
import { isOpenInTerminal, terminalBusy } from './terminal-use.js';
import type { Turn } from './turn.js';

/** A vendor whose daemon was killed holds its conversation for a moment longer. */
const IN_USE_RETRIES = 3;
const IN_USE_PAUSE_MS = 1000;

interface Delivery {
  message: Message;
  env: Environment | undefined;
  /** Called once the engine has the message, and can be steered. */
  onSent: () => void;
  /** Whether time has passed since the message was accepted, in which a terminal may have taken the conversation. */
  waited: boolean;
}

/** `refused`: a hook of the user's turned away a message that had a preface. */
type Setback = { cause: NonNullable<Outcome['cause']> } | { cause: 'refused'; reason: string };

/** Gives a user's message to the engine, after all that the engine has missed, and sees the turn to its end. */
export async function deliver(agent: Agent, turn: Turn, { message, env, onSent, waited }: Delivery): Promise<void> {
  const { services } = turn.scribe;
  const plan = planLaunch(services, turn.session, env);
  if (waited && isOpenInTerminal(turn.session)) throw terminalBusy();
  recordInstallation(turn, plan);
  if (agent.hasBackgroundWork && !agent.serves(plan, 'chat')) {
    void turn.scribe.write([systemMessage('New settings restarted the agent, which ended its background work.')]);
  }
  const text = message.text + (await describeImages(turn, plan, message));

  /** Returns the ending that calls for another try, if any. The turn hears all else. */
  const send = async (input: Input, attempt: number): Promise<Setback | undefined> => {
    let refusal: string | undefined;
    let setback: Setback | undefined;
    await agent.perform({
      plan,
      purpose: 'chat',
      signal: turn.signal,
      start: (process) => {
        process.send(input);
        onSent();
      },
      listener: (event) => {
        if (event.type === 'input_blocked' && event.id === turn.id && !event.kept && input.text !== text)
          refusal = event.reason;
        if (event.type === 'turn_ended' && !turn.signal.aborted) setback = setbackOf(event.outcome, refusal, attempt);
        if (!setback) turn.hear(event);
      },
    });
    return setback;
  };

  for (let attempt = 0; ; attempt++) {
    let setback = await send(await composeInput(turn, plan, message.id, text), attempt);
    // A hook judges the catch-up along with the message. Only sending less shows which of them it refused.
    if (setback?.cause === 'refused') explainRefusal(turn, setback.reason);
    for (const preface of [WITHHELD_PREFACE, '']) {
      if (setback?.cause === 'refused') setback = await send({ id: turn.id, text: preface + text }, attempt);
    }
    if (!setback) return;
    await agent.close();
    await (setback.cause === 'lost' ? forgetConversation(turn) : awaitOtherProcess(turn));
  }
}

function setbackOf({ state, cause }: Outcome, refusal: string | undefined, attempt: number): Setback | undefined {
  if (cause) return attempt < (cause === 'lost' ? 1 : IN_USE_RETRIES) ? { cause } : undefined;
  return state === 'failed' && refusal !== undefined ? { cause: 'refused', reason: refusal } : undefined;
}

async function composeInput(turn: Turn, plan: Plan, messageId: string, text: string): Promise<Input> {
  const { journal, events } = turn.scribe.services.store;
  const { record } = journal.get(turn.session.id);
  const cursor = (plan.vendor && record.conversations[plan.session.engine]?.cursor) || 0;
  const unseen = await readUnseen(events, record, cursor, messageId);
  return plan.vendor
    ? { id: turn.id, text: asPreface(unseen) + text }
    : { id: turn.id, text, earlier: asEarlier(unseen, record.pins) };
}

async function describeImages(
  turn: Turn,
  { env, config: { vision } }: Plan,
  { attachments }: Message,
): Promise<string> {
  if (!attachments) return '';
  const { analyses } = turn.scribe.services.store.attachments;
  const context = await imageContext(attachments, { vision, env, analyses, signal: turn.signal });
  return context && `\n\n${context}`;
}

function recordInstallation(turn: Turn, { session: { engine, installations }, installation }: Plan): void {
  if (installation === installations[engine]) return;
  void turn.scribe.write([], (record) => ({ installations: { ...record.installations, [engine]: installation } }));
}

function explainRefusal({ scribe, session: { engine } }: Turn, reason: string): void {
  const text = `This message was refused along with the earlier ones that ${engine} has not seen, so it goes again without them. ${reason}`;
  void scribe.write([systemMessage(text)]);
}

async function awaitOtherProcess({ scribe: { services }, session }: Turn): Promise<void> {
  await sleep(IN_USE_PAUSE_MS);
  await importFromTerminal(services, services.store.journal.get(session.id).record);
}

function forgetConversation({ scribe, session: { engine, conversations, used } }: Turn): Promise<unknown> {
  // No vendor has ever had the sample.
  const expected = used.find(({ id }) => id === conversations[engine]?.id)?.home === scribe.services.paths.sample;
  const notice = systemMessage(`${engine} has lost this conversation, so a new one starts from the chat's history.`);
  return scribe.write(expected ? [] : [notice], (record) => ({
    conversations: without(record.conversations, engine),
    contextPercent: without(record.contextPercent, engine),
  }));
}
