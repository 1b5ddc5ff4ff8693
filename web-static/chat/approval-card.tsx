import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import type { Approval, Saved } from '../../lib/protocol/events.js';
import type { ApprovalAnswer } from '../../lib/protocol/methods.js';
import { withVisibleControls } from '../../lib/protocol/plain-text.js';
import { focusComposer } from '../composer/composer.js';
import { attempt } from '../state/view.js';
import { Button } from '../widgets/button.js';
import { CodeBlock } from '../widgets/code-block.js';
import { Icon } from '../widgets/icon.js';

type Answer = (answer: string, as: ApprovalAnswer['as']) => void;

export function ApprovalCard({ chat, approval }: { chat: ChatClient; approval: Saved<Approval> }): VNode {
  const { session, id } = approval;
  const { kind, summary, question, always } = withVisibleControls(approval);
  const [answering, setAnswering] = useState(false);
  const answer: Answer = (text, as) => {
    if (answering) return;
    setAnswering(true);
    const request = chat.request('approval.answer', { session, id, answer: text, as });
    attempt(request.then(focusComposer).finally(() => setAnswering(false)));
  };
  return (
    <div class="row approval" role="group" aria-label="An answer is needed" aria-busy={answering}>
      <p class="eyebrow">
        <Icon name={kind === 'tool' ? 'shield' : 'question'} />
        {kind === 'tool' ? 'Permission needed' : 'A question for you'}
      </p>
      <h2>{summary}</h2>
      {question && question !== summary && <p class="question">{question}</p>}
      <CommandAndDiff command={approval.command} diff={approval.diff} />
      {kind === 'tool' ? (
        <PermissionChoices always={always} answer={answer} />
      ) : (
        <FreeAnswer approval={approval} answer={answer} />
      )}
    </div>
  );
}

export function CommandAndDiff(props: { command?: string; diff?: string }): VNode {
  const { command, diff } = withVisibleControls({ kind: 'tool', summary: '', ...props });
  return (
    <div class="approval-detail">
      {command && <CodeBlock code={command} language="bash" label="command" />}
      {diff && <CodeBlock code={diff} language="diff" />}
    </div>
  );
}

function PermissionChoices({ always, answer }: { always: string | undefined; answer: Answer }): VNode {
  return (
    <>
      <div class="choices">
        <Choice label="Allow" look="primary" onChoose={() => answer('allow', 'decision')} />
        {always && <Choice label="Always allow" onChoose={() => answer('always', 'decision')} />}
        <Choice label="Deny" onChoose={() => answer('deny', 'decision')} />
      </div>
      {always && (
        <p class="always-covers">
          “Always allow” covers: <strong>{always}</strong>
        </p>
      )}
    </>
  );
}

function FreeAnswer({ approval, answer }: { approval: Approval; answer: Answer }): VNode {
  const { options = [] } = approval;
  const labels = withVisibleControls(approval).options ?? [];
  const [text, setText] = useState('');
  const submit = (event: Event): void => {
    event.preventDefault();
    if (text.trim()) answer(text.trim(), 'text');
  };
  return (
    <div class="choices">
      {options.map((option, index) => (
        <Choice label={labels[index]!} onChoose={() => answer(option, 'text')} />
      ))}
      <form onSubmit={submit}>
        <input
          aria-label="Your answer"
          placeholder={options.length > 0 ? 'Or in your own words' : 'Your answer'}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <button class="button primary">Answer</button>
        <Choice label="Decline" look="quiet" onChoose={() => answer('deny', 'decision')} />
      </form>
    </div>
  );
}

/** Ignores the second click of a double click, which could approve the next request before the user reads it. */
function Choice({ label, look = '', onChoose }: { label: string; look?: string; onChoose: () => void }): VNode {
  return <Button class={`button ${look}`} label={label} onClick={({ detail }) => detail > 1 || onChoose()} />;
}
