import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import type { highlight } from '../../lib/history/highlight.js';
import { Store, useStore } from '../state/store.js';
import { CopyButton } from './copy-button.js';

/** The grammars are a third of the page's weight, so they are fetched when the first code needs them. */
const highlighter = new Store<typeof highlight | undefined>(undefined);

export function CodeBlock({ code, language, label }: { code: string; language: string; label?: string }): VNode {
  const colour = useStore(highlighter);
  useEffect(() => {
    if (colour || language === '') return;
    // Without them the code is still there to read.
    import('../../lib/history/highlight.js').then(({ highlight }) => highlighter.set(highlight), console.warn);
  }, [colour, language]);
  const spans = useMemo(
    () =>
      colour?.(code, language).map(({ text, kind }) => (kind === 'plain' ? text : <span class={kind}>{text}</span>)),
    [colour, code, language],
  );
  return (
    <div class="code">
      <div class="code-bar">
        <span>{label ?? (language || 'text')}</span>
        <CopyButton text={code} label="Copy the code" />
      </div>
      <pre tabIndex={0}>
        <code>{spans ?? code}</code>
      </pre>
    </div>
  );
}
