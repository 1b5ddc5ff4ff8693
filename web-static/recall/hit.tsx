import type { ComponentChild, VNode } from 'preact';
import { ago } from '../../lib/history/units.js';
import type { Hit, PassageKind } from '../../lib/protocol/recall.js';
import { findMatches } from '../../lib/protocol/terms.js';

export const KIND_WORDS: Record<PassageKind, string> = {
  typed: 'Typed',
  reply: 'Reply',
  reasoning: 'Reasoning',
  tool_call: 'Tool call',
  tool_output: 'Output',
  summary: 'Summary',
};

export function HitFacts({ hit: { kind, tool, failed, compacted, helper, time } }: { hit: Hit }): VNode {
  return (
    <span class="hit-facts">
      <strong>{KIND_WORDS[kind]}</strong>
      {tool && <span class="tool">{tool}</span>}
      {failed && <span class="tag failed">failed</span>}
      {helper && <span class="tag">helper</span>}
      {compacted && <span class="tag">compacted</span>}
      <time dateTime={time} title={new Date(time).toLocaleString()}>
        {ago(time)}
      </time>
    </span>
  );
}

export function HitText({ hit: { kind, tool, call, text }, query }: { hit: Hit; query: string }): VNode {
  return (
    <>
      {call && <span class="hit-call">{marked(call.slice(tool?.length).trim(), query)}</span>}
      <span class="hit-text" data-kind={kind}>
        {marked(text.trim(), query)}
      </span>
    </>
  );
}

function marked(text: string, query: string): ComponentChild[] {
  const pieces: ComponentChild[] = [];
  let from = 0;
  for (const { start, end } of findMatches(text, query)) {
    pieces.push(text.slice(from, start), <mark>{text.slice(start, end)}</mark>);
    from = end;
  }
  return [...pieces, text.slice(from)];
}
