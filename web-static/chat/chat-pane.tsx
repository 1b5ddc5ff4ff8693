import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { openSession, outgoingRows, type ChatState } from '../../lib/chat/chat-state.js';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { isBusy } from '../../lib/chat/timeline.js';
import { Composer } from '../composer/composer.js';
import { DropZone } from '../composer/drop-zone.js';
import { draftOf } from '../state/drafts.js';
import { Button } from '../widgets/button.js';
import { CodeBlock } from '../widgets/code-block.js';
import { Icon } from '../widgets/icon.js';
import { Header } from './header.js';
import { EntryList } from './entry-list.js';
import { TodoList } from './todo-list.js';

interface ChatPaneProps {
  chat: ChatClient;
  state: ChatState;
  id: string;
}

export function ChatPane({ chat, state, id }: ChatPaneProps): VNode {
  // The list of sessions may load after the messages, so this may still be undefined.
  const session = openSession(state);
  const busy = isBusy(state.timeline);
  // Reuse these elements, so that a streamed token redraws only the list of entries.
  const [header, composer] = useMemo(
    () => [
      <Header chat={chat} session={session} />,
      <Composer chat={chat} session={id} engine={session?.engine} busy={busy} />,
    ],
    [id, session, busy],
  );
  if (state.problem !== undefined) return <UnavailableSession chat={chat} state={state} id={id} />;
  return (
    <>
      {header}
      <EntryList chat={chat} state={state} />
      <TodoList todos={state.timeline.todos} busy={busy} />
      {composer}
      <DropZone session={id} />
    </>
  );
}

/** Explains why a session cannot be shown, and shows its unsent text so that the user can copy it. */
function UnavailableSession({ chat, state, id }: ChatPaneProps): VNode {
  const [rows, draft] = [outgoingRows(state), draftOf(id)];
  const leave = (): void => {
    if (!openSession(state)) {
      for (const row of rows) chat.discard(row.id);
      draft.empty();
    }
    chat.open(undefined);
  };
  return (
    <>
      <Header chat={chat} session={undefined} />
      <div class="empty">
        <Icon name="alert" />
        <h2>This session cannot be shown</h2>
        <p>{state.problem}</p>
        {[...rows, draft.value].map(({ text }) => text && <CodeBlock code={text} language="" label="Not sent" />)}
        <Button label="Go to the latest session" onClick={leave} />
      </div>
    </>
  );
}
