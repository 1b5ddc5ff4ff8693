import { existsSync } from 'node:fs';
import type { LiveSession } from '../conversation/live-session.js';
import { engineConfig } from '../conversation/launch/installation.js';
import { recordLaunch } from '../conversation/launch/plan.js';
import { SessionWriter } from '../conversation/session-writer.js';
import { importFromTerminal } from '../conversation/terminal/import.js';
import { isOpenInTerminal, terminalBusy } from '../conversation/terminal/in-use.js';
import { engineFor } from '../engines/registry.js';
import { messageOf, OctError } from '../protocol/errors.js';
import type { CompactResult, Params } from '../protocol/methods.js';
import { canCheckpoint, checkpointByHand } from './checkpoint.js';
import { compactWithVendor } from './vendor.js';

type Request = Params<'session.compact'>;
type Verdict = Omit<CompactResult, 'session' | 'name'>;

const NOTHING_TO_COMPACT = 'there is nothing to compact';

/** Compacts under the session's lock: after the turns queued before it, and ahead of those sent later. */
export async function compact(chat: LiveSession, request: Request): Promise<CompactResult> {
  const { id, name, engine, generation } = chat.record;
  if (request.focus && vendorSide(chat)?.acceptsFocus === false) {
    throw new OctError('invalid', `${engine} ignores a focus; leave it out, or keep the text with "oct-session pin".`);
  }
  const result = (verdict: Verdict): CompactResult => ({ session: id, name, ...verdict });
  if (request.routine && !(engine in chat.services.config().engines)) return result(skipped('its engine is gone'));
  await chat.refresh();
  // One session that waits for an answer must not hold up cron's round.
  if (request.routine && chat.working) return result(skipped('it is in the middle of a turn'));
  // Work that is under way may change the answer, and then it is asked again under the lock.
  const verdict = chat.working && !request.dryRun ? undefined : await findObstacle(chat, request);
  if (verdict || request.dryRun) return result(verdict ?? { state: 'due' });

  const done = chat.lock.hold(() => compactNow(chat, request, generation));
  if (request.wait !== false) return result(await done);
  done.catch((error: unknown) => chat.services.log(`session ${id}: not compacted: ${messageOf(error)}`));
  return result({ state: 'queued' });
}

async function compactNow(chat: LiveSession, request: Request, generation: number): Promise<Verdict> {
  if (chat.closed) throw new OctError('busy', 'The daemon is stopping; try again.');
  await importFromTerminal(chat.services, chat.record);
  const obstacle = await findObstacle(chat, request);
  if (chat.record.generation !== generation) return skipped('the session was cleared');
  if (obstacle) return obstacle;

  const plan = chat.agent.plan(chat.record, request.env);
  recordLaunch(new SessionWriter(chat.services, plan.session), plan);
  const { state, method, tokensBefore, tokensAfter, error, inUse } = plan.vendor
    ? await compactWithVendor(chat, plan, request)
    : { ...(await checkpointByHand(chat, plan, request.focus)), inUse: false };
  if (state === 'skipped') return inUse ? inTerminal(request) : skipped(NOTHING_TO_COMPACT);
  return { state: state === 'done' ? 'done' : 'failed', method, tokensBefore, tokensAfter, reason: error };
}

async function findObstacle(chat: LiveSession, request: Request): Promise<Verdict | undefined> {
  const { record } = chat;
  if (chat.reclaim || isOpenInTerminal(record)) return inTerminal(request);
  const hasContext = vendorSide(chat) ? record.engine in record.conversations : await canCheckpoint(chat);
  const reason = hasContext ? unmetCondition(chat, request) : NOTHING_TO_COMPACT;
  if (reason) return skipped(reason);
  chat.refuseBackgroundWork();
  return undefined;
}

function unmetCondition({ record }: LiveSession, { routine, over, idleMs = 0 }: Request): string | undefined {
  const conversation = record.conversations[record.engine];
  const percent = record.contextPercent[record.engine];
  const isNew = !conversation || conversation.compactedAt !== conversation.cursor;
  if (routine && !isNew) return 'nothing is new since its last compaction';
  if (routine && !existsSync(record.cwd)) return 'its workspace is gone';
  if (over !== undefined && percent === undefined) return 'the size of its context is not known';
  if (over !== undefined && percent! <= over) return `its context is only ${percent}% full`;
  if (idleMs > 0 && Date.now() - Date.parse(record.updated) < idleMs) return 'it has not been idle long enough';
  return undefined;
}

function vendorSide({ services, record }: LiveSession): ReturnType<typeof engineFor>['vendor'] {
  return engineFor(engineConfig(services.config(), record.engine).protocol).vendor;
}

function inTerminal({ routine }: Request): Verdict {
  if (routine) return skipped('it is in use in a terminal');
  throw terminalBusy();
}

function skipped(reason: string): Verdict {
  return { state: 'skipped', reason };
}
