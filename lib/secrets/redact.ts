import type { Span } from '../protocol/spans.js';
import { REDACTED } from '../protocol/terms.js';

/** Returns the text from `from` on, with each span replaced by the redaction marker. */
export function redact(text: string, spans: Span[], from = 0): string {
  let result = '';
  for (const { start, end } of spans) {
    if (end <= from) continue;
    result += text.slice(from, start) + REDACTED;
    from = end;
  }
  return result + text.slice(from);
}
