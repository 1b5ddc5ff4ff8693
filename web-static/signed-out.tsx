import type { VNode } from 'preact';
import { PasteLink } from './install/paste-link.js';
import { CodeBlock } from './widgets/code-block.js';
import { Logo } from './widgets/icon.js';

export function SignedOut({ reason }: { reason: string }): VNode {
  return (
    <main class="signed-out">
      <div class="empty">
        <Logo />
        <h1>Sign in to oct</h1>
        <p>{reason}</p>
        <CodeBlock code="oct web" language="" label="Run this where oct runs" />
        <p class="hint">It prints a link that signs in one browser, once.</p>
        <PasteLink />
      </div>
    </main>
  );
}
