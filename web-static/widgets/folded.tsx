import type { ComponentChild, VNode } from 'preact';
import { useState } from 'preact/hooks';

interface FoldedProps {
  text: string;
  /** How many characters show at first. */
  limit: number;
  children: (text: string) => ComponentChild;
}

/** Keeps a pasted log from burying the conversation, and a huge reply from stalling the page. */
export function Folded({ text, limit, children }: FoldedProps): VNode {
  const [whole, setWhole] = useState(false);
  // Folding away a last few lines would only annoy.
  if (whole || text.length < limit * 1.5) return <>{children(text)}</>;
  return (
    <>
      {children(`${text.slice(0, limit).toWellFormed()}…`)}
      <button class="link" onClick={() => setWhole(true)}>
        Show all {text.length.toLocaleString()} characters
      </button>
    </>
  );
}
