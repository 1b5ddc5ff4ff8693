import { asNumber, asObject, asString, type Json } from '../../../protocol/json.js';
import type { RateLimit } from '../../../protocol/sessions.js';

const WEEK_MINUTES = 7 * 24 * 60;

/** Reads an `account/rateLimits/updated` notification. */
export function readRateLimits({ rateLimits }: Json): RateLimit[] {
  const { primary, secondary, limitId, limitName } = asObject(rateLimits);
  const subject = limitId === 'codex' ? '' : asString(limitName) || asString(limitId);
  return Object.entries({ primary, secondary }).flatMap(([rank, window]) => {
    const { usedPercent, windowDurationMins, resetsAt } = asObject(window);
    const [used, minutes, seconds] = [usedPercent, windowDurationMins, resetsAt].map(asNumber);
    if (used === undefined) return [];
    return {
      name: `${minutes ? nameOfPeriod(minutes) : rank} ${subject}`.trim(),
      usedPercent: Math.round(used),
      resetsAt: seconds ? new Date(seconds * 1000).toISOString() : undefined,
    };
  });
}

function nameOfPeriod(minutes: number): string {
  if (minutes === WEEK_MINUTES) return 'weekly';
  return minutes % 60 === 0 ? `${minutes / 60}-hour` : `${minutes}-minute`;
}
