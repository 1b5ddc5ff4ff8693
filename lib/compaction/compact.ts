import type { Chat } from '../conversation/chat.js';
import { engineConfig } from '../conversation/installation.js';
import { planLaunch } from '../conversation/plan.js';
import { importFromTerminal } from '../conversation/terminal-import.js';
import { refuseBackgroundWork } from '../conversation/terminal-loan.js';
import { engineFor } from '../engines/registry.js';
import { messageOf, OctError } from '../protocol/errors.js';
import type { Compaction } from '../protocol/events.js';
import type { CompactResult, Params } from '../protocol/methods.js';
import { checkpointByHand } from './checkpoint.js';
import { isOpenInTerminal } from './terminal-use.js';
import { compactWithVendor } from './vendor.js';

type Request = Params<'session.compact'>;
type Verdict = Omit<CompactResult, 'session' | 'name'>;

const IN_TERMINAL = 'it is in use in a terminal';
const NOTHING_TO_COMPACT = 'there is nothing to compact';

/** Compacts under the session's lock: after the turns queued before it, and ahead of those sent later. */
export async function compact(chat: Chat, request: Request): Promise<CompactResult> {
  const { id, name, engine, generation } = chat.record;
  const { protocol } = engineConfig(chat.services.config(), engine);
  if (request.focus && engineFor(protocol).vendor?.acceptsFocus === false) {
    throw new OctError('invalid', `${engine} ignores a focus; leave it out, or keep the text with "oct-session pin".`);
  }
  const result = (verdict: Verdict): CompactResult => ({ session: id, name, ...verdict });
  if (chat.reclaim) return result(inTerminal(request));

  await chat.refresh();
  const reason = reasonToSkip(chat, request);
  if (reason) return result({ state: 'skipped', reason });
  if (request.dryRun) return result(isOpenInTerminal(chat.record) ? inTerminal(request) : { state: 'due' });
  refuseBackgroundWork(chat);

  const done = chat.lock.hold(() => compactNow(chat, request, generation));
  if (request.wait !== false) return result(await done);
  done.catch((error: unknown) => chat.services.log(`session ${id}: not compacted: ${messageOf(error)}`));
  return result({ state: 'queued' });
}

async function compactNow(chat: Chat, request: Request, generation: number): Promise<Verdict> {
  if (chat.closed) throw new OctError('busy', 'The daemon is stopping; try again.');
  await importFromTerminal(chat.services, chat.record);
  if (isOpenInTerminal(chat.record)) return inTerminal(request);

  const { record } = chat;
  const reason = record.generation === generation ? reasonToSkip(chat, request) : 'the session was cleared';
  if (reason) return { state: 'skipped', reason };
  refuseBackgroundWork(chat);

  const plan = planLaunch(chat.services, record, request.env);
  if (!plan.vendor) return verdictOf(await checkpointByHand(chat, plan, request.focus));
  if (!record.conversations[record.engine]) return verdictOf(undefined);
  const compaction = await compactWithVendor(chat, plan, request.focus);
  return compaction.cause === 'in_use' ? inTerminal(request) : verdictOf(compaction);
}

function reasonToSkip({ record }: Chat, { routine, over, idleMs }: Request): string | undefined {
  const conversation = record.conversations[record.engine];
  const percent = record.contextPercent[record.engine];
  if (routine && record.title === null) return NOTHING_TO_COMPACT;
  if (routine && conversation && conversation.compactedAt === conversation.cursor) {
    return 'nothing is new since its last compaction';
  }
  if (over !== undefined && percent === undefined) return 'the size of its context is not known';
  if (over !== undefined && percent! <= over) return `its context is only ${percent}% full`;
  if (idleMs !== undefined && Date.now() - Date.parse(record.updated) < idleMs)
    return 'it has not been idle long enough';
  return undefined;
}

function inTerminal({ routine }: Request): Verdict {
  if (routine) return { state: 'skipped', reason: IN_TERMINAL };
  throw new OctError('busy', 'The conversation is in use in a terminal; compact it there, or try again later.');
}

function verdictOf(compaction: Compaction | undefined): Verdict {
  if (!compaction) return { state: 'skipped', reason: NOTHING_TO_COMPACT };
  const { state, method, tokensBefore, tokensAfter, error } = compaction;
  return { state: state === 'done' ? 'done' : 'failed', method, tokensBefore, tokensAfter, reason: error };
}
