import type { EventBody } from '../protocol/events.js';
import type { Scrubber } from './scrubber.js';

const TEXT_FIELDS = ['text', 'stage', 'summary', 'question', 'command', 'diff', 'error'] as const;

export function scrubEvent<Event extends EventBody>(scrubber: Scrubber, event: Event): Event {
  const scrubbed: Record<string, unknown> = { ...event };
  for (const field of TEXT_FIELDS) {
    const text = scrubbed[field];
    if (typeof text === 'string') scrubbed[field] = scrubber.scrub(text);
  }
  if (event.type === 'approval') {
    if (event.options) scrubbed.options = event.options.map((option) => scrubber.scrub(option));
    if (event.answer) scrubbed.answer = scrubber.scrub(event.answer);
  }
  return scrubbed as Event;
}
