import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { attempt } from '../state/view.js';
import { IconButton } from './icon.js';

/** `text` may be a function that fetches it. */
export function CopyButton({ text, label }: { text: string | (() => Promise<string>); label: string }): VNode {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    if (!isSecureContext) throw new Error('The browser lets only an HTTPS page copy; select the text instead.');
    await navigator.clipboard.writeText(typeof text === 'string' ? text : await text());
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <IconButton
      class="copy"
      icon={copied ? 'check' : 'copy'}
      label={copied ? 'Copied' : label}
      onClick={() => attempt(copy())}
    />
  );
}
