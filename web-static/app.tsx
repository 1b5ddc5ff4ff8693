import type { VNode } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import type { ChatClient } from '../lib/chat/chat-client.js';
import { openSession, type ChatState } from '../lib/chat/chat-state.js';
import { ChatPane } from './chat/chat-pane.js';
import { ConnectionBanner } from './chat/connection-banner.js';
import { focusComposer } from './composer/composer.js';
import { RecallPanel } from './recall/recall-panel.js';
import { ConversationPane } from './sessions/conversation-pane.js';
import { PastWork } from './sessions/past-work.js';
import { Sidebar } from './sessions/sidebar.js';
import { Welcome } from './sessions/welcome.js';
import { SignedOut } from './signed-out.js';
import { address, navigate } from './state/address.js';
import { announcements } from './state/notifications.js';
import { chatState } from './state/chat.js';
import { useVisits } from './state/use-visits.js';
import { closeRecall, dialog, drawerOpen, narrowScreen, openRecall, recall } from './state/view.js';
import { Button } from './widgets/button.js';
import { closeDialog } from './widgets/dialog.js';
import { Toast } from './widgets/toast.js';

/** How often the open conversation is checked for what a terminal has added. */
const CATCH_UP_MS = 5000;

export function App({ chat }: { chat: ChatClient }): VNode {
  const state = chatState.value ?? chat.state;
  const { past, search, hit, searchHidden = false } = address.value;
  const narrow = narrowScreen.value;
  const drawer = drawerOpen.value && narrow;
  useEffect(listenForShortcuts, []);
  useEffect(closeOverlaysOnBack, []);
  const hidden = narrow && !drawer;
  const { sessions, open, connection, conversation } = state;
  const isListing = past !== undefined;
  const hasListed = useRef(false);
  hasListed.current ||= isListing;
  // Reuse these elements, so that a streamed token does not redraw them.
  const sidebar = useMemo(
    () => <Sidebar chat={chat} state={{ sessions, open, connection }} hidden={hidden} isListing={isListing} />,
    [sessions, open, connection, hidden, isListing],
  );
  const pastWork = useMemo(
    () => hasListed.current && <PastWork chat={chat} sessions={sessions ?? []} project={past} />,
    [sessions, past],
  );
  const session = isListing ? undefined : address.value.session;
  const project = isListing ? past || undefined : (conversation ?? openSession(state))?.cwd;
  const panel = useMemo(
    () => search && <RecallPanel {...{ chat, session, project, search, hit }} hidden={searchHidden} />,
    [session, project, search, hit, searchHidden],
  );
  if (connection.state === 'refused') return <SignedOut reason="This browser’s key is no longer accepted." />;

  const searching = recall.value !== undefined;
  const hasComposer = open !== undefined && !conversation && !isListing;
  return (
    <div class="app" data-drawer={drawer} data-recall={searching}>
      <Button class="skip button" label="Skip to the message box" onClick={focusComposer} hidden={!hasComposer} />
      {sidebar}
      <div class="scrim" onClick={() => (drawerOpen.value = false)} />
      <main class="pane" inert={drawer || (narrow && searching)}>
        <ConnectionBanner chat={chat} connection={connection} />
        {search && searchHidden && (
          <Button class="link back-to-search" icon="back" label="Back to the search" onClick={showSearch} />
        )}
        {pastWork}
        {!isListing && <OpenChat key={open} chat={chat} state={state} />}
      </main>
      {panel}
      {dialog.value}
      <Toast />
      <Announcer />
      <CatchUp chat={chat} />
    </div>
  );
}

function OpenChat({ chat, state }: { chat: ChatClient; state: ChatState }): VNode {
  const { open, sessions, conversation, problem } = state;
  if (open === undefined) return <Welcome chat={chat} sessions={sessions} />;
  if (conversation && problem === undefined) return <ConversationPane {...{ chat, state, conversation }} />;
  return <ChatPane chat={chat} state={state} id={open} />;
}

/** Back would also move the chat. This keeps the place, so that the search is the only thing that changes. */
function showSearch(): void {
  navigate({ ...address.value, searchHidden: false });
}

/** No event announces what a plain terminal adds to a conversation, so the page asks. */
function CatchUp({ chat }: { chat: ChatClient }): null {
  const visits = useVisits(CATCH_UP_MS);
  useEffect(() => void (visits > 0 && chat.catchUp()), [visits]);
  return null;
}

/** A dialog belongs to the view in which it was opened, and must not act on a session that has left the screen. */
function closeOverlaysOnBack(): () => void {
  const listener = (): void => {
    closeDialog();
    drawerOpen.value = false;
  };
  addEventListener('popstate', listener);
  return () => removeEventListener('popstate', listener);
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
