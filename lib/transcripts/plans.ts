import type { PlanStep, ParsedPassage } from './passage.js';

const CHECKBOXES = new Map([
  ['completed', '[x]'],
  ['in_progress', '[>]'],
]);

/**
 * Given passages oldest first, returns the current plan or to-do list as text, and the passage that last changed it.
 */
export function latestPlan<Found extends ParsedPassage>(
  passages: Iterable<Found>,
): { text: string; passage: Found } | undefined {
  const tasks = new Map<string, PlanStep>();
  let latest: { plan: string | Iterable<PlanStep>; passage: Found } | undefined;
  for (const passage of passages) {
    const plan = passage.kind === 'tool_call' ? passage.call?.plan : undefined;
    if (plan) latest = { plan, passage };
    for (const { id, text, status } of passage.tasks ?? []) {
      const known = tasks.get(id);
      // A task that is added to a finished list starts a new list.
      if (!known && [...tasks.values()].every((task) => task.status === 'completed')) tasks.clear();
      if (status === 'deleted') tasks.delete(id);
      else tasks.set(id, { text: text || (known?.text ?? `Task ${id}`), status: status || (known?.status ?? '') });
      latest = { plan: tasks.values(), passage };
    }
  }
  if (!latest) return undefined;
  const { plan, passage } = latest;
  const text = typeof plan === 'string' ? plan : Array.from(plan, checklistLine).join('\n');
  return text ? { text, passage } : undefined;
}

function checklistLine({ text, status }: PlanStep): string {
  return `${CHECKBOXES.get(status) ?? '[ ]'} ${text}`;
}
