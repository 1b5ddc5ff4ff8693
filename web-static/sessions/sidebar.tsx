import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { ChatState } from '../../lib/chat/chat-state.js';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { ago } from '../../lib/chat/units.js';
import { STATE_WORDS, titleOf } from '../../lib/chat/labels.js';
import type { Session } from '../../lib/protocol/sessions.js';
import { signOut } from '../client/sign-in.js';
import { BellButton } from '../install/bell-button.js';
import { addressOf } from '../state/address.js';
import { switchTheme } from '../state/theme.js';
import { useNow } from '../state/use-now.js';
import { drawerOpen, showDialog } from '../state/view.js';
import { Button } from '../widgets/button.js';
import { FormDialog } from '../widgets/dialog.js';
import { Icon, IconButton, Logo } from '../widgets/icon.js';
import { Adoptable } from './adoptable.js';
import { folderName } from './folder-name.js';
import { NewSessionDialog } from './settings-dialog.js';

const LISTED_AT_A_TIME = 50;
const CONNECTION_WORDS = { connecting: 'Connecting', online: 'Connected', offline: 'Offline', refused: 'Signed out' };

interface SidebarProps {
  chat: ChatClient;
  state: Pick<ChatState, 'sessions' | 'open' | 'connection'>;
  hidden: boolean;
}

export function Sidebar({ chat, state, hidden }: SidebarProps): VNode {
  const { sessions = [], open, connection } = state;
  const [listed, setListed] = useState(LISTED_AT_A_TIME);
  const now = useNow(30_000);
  const element = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!drawerOpen.value) return;
    element.current!.focus();
    return () => {
      const lost = document.activeElement === document.body || element.current?.contains(document.activeElement);
      if (lost) document.querySelector<HTMLElement>('.drawer-button')?.focus();
    };
  }, [hidden]);
  return (
    <nav ref={element} class="sidebar" aria-label="Sessions" inert={hidden} tabIndex={-1}>
      <div class="bar brand">
        <Logo />
        <span>oct</span>
        <button class="button" onClick={() => showDialog(<NewSessionDialog chat={chat} />)} aria-label="New session">
          <Icon name="plus" /> New
        </button>
      </div>
      <div class="lists">
        {sessions.length > 0 && <h2>Sessions</h2>}
        <ul>
          {sessions.slice(0, listed).map((session) => (
            <SessionItem key={session.id} session={session} current={session.id === open} now={now} />
          ))}
        </ul>
        {sessions.length > listed && (
          <Button class="link" label="Show more sessions" onClick={() => setListed(listed + LISTED_AT_A_TIME)} />
        )}
        <Adoptable chat={chat} online={connection.state === 'online'} sessionCount={state.sessions?.length} />
      </div>
      <div class="sidebar-foot">
        <span class="connection" data-state={connection.state}>
          {CONNECTION_WORDS[connection.state]}
        </span>
        <BellButton />
        <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
        <IconButton icon="leave" label="Sign out" onClick={() => showDialog(<SignOutDialog />)} />
      </div>
    </nav>
  );
}

function SessionItem({ session, current, now }: { session: Session; current: boolean; now: number }): VNode {
  const { id, cwd, engine, state, updated } = session;
  return (
    <li>
      <a class="item" href={addressOf(id)} aria-current={current && 'page'} onClick={() => (drawerOpen.value = false)}>
        <span class="item-title">{titleOf(session)}</span>
        <span class="item-facts">
          {folderName(cwd)} · {engine}
        </span>
        <span class="item-state" data-state={state}>
          {state === 'idle' ? ago(updated, now) : STATE_WORDS[state]}
        </span>
      </a>
    </li>
  );
}

function SignOutDialog(): VNode {
  return (
    <FormDialog title="Sign out?" action="Sign out" onSubmit={signOut}>
      <p>
        This browser’s key is revoked, its notifications end, and its saved chat, drafts and unsent messages are
        deleted. Your sessions carry on.
      </p>
    </FormDialog>
  );
}
