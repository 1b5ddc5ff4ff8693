import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { stop } from '../../lib/chat/command-outcome.js';
import { draftOf } from '../state/drafts.js';
import { attempt, recall } from '../state/view.js';
import { Icon, IconButton } from '../widgets/icon.js';
import { useCommandMenu } from './command-menu.js';
import { DraftFiles } from './draft-files.js';
import { applyOutcome } from './apply-outcome.js';
import { submitDraft } from './submit.js';

interface ComposerProps {
  chat: ChatClient;
  session: string;
  engine: string | undefined;
  busy: boolean;
}

/** On a touch screen, Enter starts a new line. There is no autofocus, as the keyboard would cover the chat. */
const touchScreen = matchMedia('(pointer: coarse)');

export function focusComposer(): void {
  if (!touchScreen.matches) document.querySelector<HTMLElement>('.composer textarea')?.focus();
}

export function Composer({ chat, session, engine, busy }: ComposerProps): VNode {
  const draft = draftOf(session);
  const { text, files } = draft.value;
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const menu = useCommandMenu(text, (completed) => draft.write(completed));
  const stopTurn = (): void => attempt(applyOutcome(session, stop(chat, session)));
  useLayoutEffect(focusComposer, []);
  useLayoutEffect(() => fitToText(field.current!), [text]);

  const onKeyDown = (event: KeyboardEvent): void => {
    // Ignore keys that belong to an input method. Safari marks the Enter that confirms one only with key code 229.
    if (event.isComposing || event.keyCode === 229) return;
    const sends = event.ctrlKey || event.metaKey || !(event.shiftKey || touchScreen.matches);
    if (menu.takes(event)) event.preventDefault();
    else if (event.key === 'Enter' && sends) submit(event);
    else if (event.key === 'Escape' && busy && !event.repeat && !recall.value) stopTurn();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    submitDraft(chat, session);
  };
  const pick = (): void => {
    draft.attach([...picker.current!.files!]);
    picker.current!.value = '';
  };

  return (
    <form class="composer" onSubmit={submit}>
      {menu.list}
      <div class="composer-box">
        <DraftFiles session={session} />
        <div class="composer-line">
          <IconButton icon="attach" label="Attach files" onClick={() => picker.current!.click()} />
          <input ref={picker} type="file" multiple hidden onChange={pick} />
          <textarea
            ref={field}
            rows={1}
            dir="auto"
            aria-label="Message"
            placeholder={busy ? 'Add to this turn' : `Message ${engine ?? 'the agent'}`}
            value={text}
            onInput={(event) => draft.write(event.currentTarget.value)}
            onKeyDown={onKeyDown}
            {...menu.fieldAttributes}
          />
          {busy && <IconButton class="stop" icon="stop" label="Stop" onClick={stopTurn} />}
          <button
            class="icon-button send"
            aria-label="Send"
            title="Send (Enter)"
            disabled={!text.trim() && files.length === 0}
          >
            <Icon name="up" />
          </button>
        </div>
      </div>
    </form>
  );
}

function fitToText(field: HTMLTextAreaElement): void {
  // Fix the row's height while measuring. Otherwise the chat above would briefly grow and lose its scroll position.
  const line = field.parentElement!;
  line.style.minHeight = `${line.offsetHeight}px`;
  field.style.height = '';
  if (field.value) field.style.height = `${field.scrollHeight}px`;
  line.style.minHeight = '';
}
