// Makes one hit of a call and its output.
import type { Candidate, Ranked } from './candidate.js';

/** How far back among the candidates an output's call may lie, as when several calls were made at once. */
const REACH = 20;

/** Keeps either a call or its output, with the better score of the two. The passages must be in their conversation's order. */
export function joinCallsToOutputs<Item extends Candidate>(inOrder: Ranked<Item>[]): Ranked<Item>[] {
  const answered = new Set<Ranked<Item>>();
  const dropped = new Set<Ranked<Item>>();
  inOrder.forEach((output, at) => {
    if (output.candidate.call === undefined) return;
    const call = inOrder
      .slice(Math.max(0, at - REACH), at)
      .findLast((other) => !answered.has(other) && isCallOf(other.candidate, output.candidate));
    if (!call) return;
    answered.add(call);
    const kept = chooseHit(call, output);
    if (!kept) return;
    dropped.add(kept === call ? output : call);
    kept.close = call.close && output.close;
    kept.score = kept.spans[0]!.score = Math.max(call.score, output.score);
  });
  return inOrder.filter((entry) => !dropped.has(entry));
}

/** An output holds the start of its call, which ends in an ellipsis if it was cut. */
function isCallOf({ kind, text, conversation }: Candidate, output: Candidate): boolean {
  const start = output.call!;
  if (kind !== 'tool_call' || conversation !== output.conversation) return false;
  return text === start || (start.endsWith('…') && text.startsWith(start.slice(0, -1)));
}

/** Returns nothing if both are needed, because the call matches in a part that the output's heading does not show. */
function chooseHit<Item extends Candidate>(call: Ranked<Item>, output: Ranked<Item>): Ranked<Item> | undefined {
  // An edit's diff says more than the tool's report that it was made.
  if (call.candidate.callKind === 'edit' && !output.candidate.failed) return call;
  const shown = output.candidate.call!.length;
  return call.spans.every(({ focus }) => focus.end <= shown) ? output : undefined;
}
