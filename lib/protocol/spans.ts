/** A stretch of text, from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** Sorts the spans and merges those that overlap or touch. It modifies the array and the spans in it. */
export function mergeSpans(spans: Span[]): Span[] {
  if (spans.length < 2) return spans;
  const merged: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else merged.push(span);
  }
  return merged;
}
