import type { ComponentChild, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from './button.js';

interface FoldedProps {
  text: string;
  /** How many characters show at first. */
  limit: number;
  children: (text: string) => ComponentChild;
}

/** Shows the start of a long text and a button for the rest, so that huge messages neither fill nor slow the page. */
export function Folded({ text, limit, children }: FoldedProps): VNode {
  const [whole, setWhole] = useState(false);
  // Do not fold a text that is only slightly over the limit.
  if (whole || text.length < limit * 1.5) return <>{children(text)}</>;
  return (
    <>
      {children(`${text.slice(0, limit).toWellFormed()}…`)}
      <Button
        class="link"
        label={`Show all ${text.length.toLocaleString()} characters`}
        onClick={() => setWhole(true)}
      />
    </>
  );
}
