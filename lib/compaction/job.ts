import { endedEarly, type TurnEnd } from '../conversation/launch/agent.js';
import type { LiveSession } from '../conversation/live-session.js';
import type { Listener } from '../conversation/launch/engine-run.js';
import type { Plan } from '../conversation/launch/plan.js';
import type { EngineProcess } from '../engines/engine.js';
import { messageOf } from '../protocol/errors.js';

const DEFAULT_SECONDS = 600;

/** Runs a process of its own for one piece of maintenance, which a stop or the deadline ends as a failure. */
export async function runMaintenance(
  chat: LiveSession,
  plan: Plan,
  start: (process: EngineProcess) => void,
  listener: Listener,
): Promise<TurnEnd> {
  const seconds = plan.config.compactionSeconds ?? DEFAULT_SECONDS;
  const stopping = (chat.compaction = new AbortController());
  let why = 'The compaction was stopped.';
  const deadline = setTimeout(() => {
    why = `The compaction did not finish within ${seconds} seconds; "compactionSeconds" in config.json allows more.`;
    stopping.abort();
    void chat.agent.close();
  }, seconds * 1000);

  const task = { plan, purpose: 'maintenance', signal: stopping.signal, start, listener } as const;
  const end = await chat.agent
    .perform(task)
    .catch((error: unknown) => endedEarly({ state: 'failed', error: messageOf(error) }));
  clearTimeout(deadline);
  chat.compaction = undefined;
  await chat.agent.close();
  if (end.outcome.state === 'done' || !stopping.signal.aborted) return end;
  return { ...end, outcome: { state: 'failed', error: why } };
}
