import { asObject, asString, type Json } from '../../../protocol/json.js';

export type Stage = 'started' | 'completed';

export function receiptId(stage: Stage, turnId: string): string {
  return `${stage} ${turnId}`;
}

/** A rollout has one record for the start of each turn, and one for its completion. */
export function receiptIn({ type, payload }: Json): string | undefined {
  const { type: event, turn_id: turnId } = asObject(payload);
  if (type !== 'event_msg' || (event !== 'task_started' && event !== 'task_complete')) return undefined;
  return receiptId(event === 'task_started' ? 'started' : 'completed', asString(turnId));
}
