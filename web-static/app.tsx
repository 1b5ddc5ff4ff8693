import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import type { ChatClient } from '../lib/chat/chat-client.js';
import { ChatPane } from './chat/chat-pane.js';
import { ConnectionBanner } from './chat/connection-banner.js';
import { focusComposer } from './composer/composer.js';
import { RecallPanel } from './recall/recall-panel.js';
import { Sidebar } from './sessions/sidebar.js';
import { Welcome } from './sessions/welcome.js';
import { SignedOut } from './signed-out.js';
import { announcements } from './state/notifications.js';
import { chatState } from './state/chat.js';
import { closeRecall, dialog, drawerOpen, narrowScreen, openRecall, recall } from './state/view.js';
import { Button } from './widgets/button.js';
import { Toast } from './widgets/toast.js';

export function App({ chat }: { chat: ChatClient }): VNode {
  const state = chatState.value ?? chat.state;
  const search = recall.value;
  const narrow = narrowScreen.value;
  const drawer = drawerOpen.value && narrow;
  useEffect(listenForShortcuts, []);
  const hidden = narrow && !drawer;
  const { sessions, open, connection } = state;
  const sidebar = useMemo(
    () => <Sidebar chat={chat} state={{ sessions, open, connection }} hidden={hidden} />,
    [sessions, open, connection, hidden],
  );
  if (connection.state === 'refused') return <SignedOut reason="This browser’s key is no longer accepted." />;

  const searching = search !== undefined && open !== undefined;
  return (
    <div class="app" data-drawer={drawer} data-recall={searching}>
      <Button class="skip button" label="Skip to the message box" onClick={focusComposer} hidden={open === undefined} />
      {sidebar}
      <div class="scrim" onClick={() => (drawerOpen.value = false)} />
      <main class="pane" inert={drawer || (narrow && searching)}>
        <ConnectionBanner chat={chat} connection={connection} />
        {open === undefined ? (
          <Welcome chat={chat} sessions={sessions} />
        ) : (
          <ChatPane key={open} chat={chat} state={state} id={open} />
        )}
      </main>
      {searching && <RecallPanel key={open} chat={chat} session={open} request={search} />}
      {dialog.value}
      <Toast />
      <Announcer />
    </div>
  );
}

/** Screen readers read this list and not the chat, so they skip streamed tokens and older pages. */
function Announcer(): VNode {
  return (
    <div class="spoken" role="log" aria-label="New messages">
      {announcements.value.map(({ seq, text }) => (
        <p key={seq}>{text}</p>
      ))}
    </div>
  );
}

function listenForShortcuts(): () => void {
  const listener = (event: KeyboardEvent): void => {
    if (event.defaultPrevented || event.isComposing || document.querySelector('dialog[open], :popover-open')) return;
    if (event.key === 'k' && (event.ctrlKey || event.metaKey)) openRecall();
    else if (event.key === 'Escape' && drawerOpen.value) drawerOpen.value = false;
    else if (event.key === 'Escape' && recall.value) closeRecall();
    else return;
    event.preventDefault();
  };
  document.addEventListener('keydown', listener);
  return () => document.removeEventListener('keydown', listener);
}
