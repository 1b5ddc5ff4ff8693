import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { ChatState } from '../../lib/chat/chat-state.js';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { titleOf } from '../../lib/chat/labels.js';
import type { Session } from '../../lib/protocol/sessions.js';
import { signOut } from '../client/sign-in.js';
import { BellButton } from '../install/bell-button.js';
import { switchTheme } from '../state/theme.js';
import { useNow } from '../state/use-now.js';
import { drawerOpen, showDialog } from '../state/view.js';
import { FormDialog } from '../widgets/dialog.js';
import { Icon, IconButton, Logo } from '../widgets/icon.js';
import { Link } from '../widgets/link.js';
import { MoreButton } from '../widgets/more-button.js';
import { FromTerminal } from './from-terminal.js';
import { ListItem } from './list-item.js';
import { NewSessionDialog } from './settings-dialog.js';

const LISTED_AT_A_TIME = 50;
const CONNECTION_WORDS = { connecting: 'Connecting', online: 'Connected', offline: 'Offline', refused: 'Signed out' };

interface SidebarProps {
  chat: ChatClient;
  state: Pick<ChatState, 'sessions' | 'open' | 'connection'>;
  hidden: boolean;
  /** The list of all past work is on screen. */
  isListing: boolean;
}

export function Sidebar({ chat, state, hidden, isListing }: SidebarProps): VNode {
  const { sessions = [], open, connection } = state;
  const current = isListing ? undefined : open;
  const waitingFirst = sessions.toSorted((a, b) => Number(isWaiting(b)) - Number(isWaiting(a)));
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
        <Link class="item all-work" to={{ session: open, past: '' }} current={isListing}>
          <Icon name="clock" /> All past work
        </Link>
        {sessions.length > 0 && <h2>Sessions</h2>}
        <div>
          <ul>
            {waitingFirst.slice(0, listed).map((session) => (
              <ListItem
                key={session.id}
                item={{ ...session, title: titleOf(session), session }}
                current={session.id === current}
                now={now}
              />
            ))}
          </ul>
          <MoreButton
            class="link"
            label="Show more sessions"
            items=".item"
            hasMore={sessions.length > listed}
            onClick={() => setListed(listed + LISTED_AT_A_TIME)}
          />
        </div>
        <FromTerminal chat={chat} current={current} sessionCount={state.sessions?.length} />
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

function isWaiting({ state }: Session): boolean {
  return state === 'waiting';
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
