import type { VNode } from 'preact';
import type { ChatState } from '../../lib/chat/chat-state.js';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { Header } from '../chat/header.js';
import { showDialog } from '../state/view.js';
import { Button } from '../widgets/button.js';
import { Logo } from '../widgets/icon.js';
import { Link } from '../widgets/link.js';
import { NewSessionDialog } from './settings-dialog.js';

export function Welcome({ chat, sessions }: { chat: ChatClient; sessions: ChatState['sessions'] }): VNode {
  const startSession = (): void => showDialog(<NewSessionDialog chat={chat} />);
  return (
    <>
      <Header chat={chat} session={undefined} />
      {sessions?.length === 0 && (
        <div class="empty">
          <Logo />
          <h2>One conversation, kept whole</h2>
          <p>
            Start a session in one of your projects, or look through the conversations that you began in a terminal.
          </p>
          <Button class="button primary" icon="plus" label="Start a session" onClick={startSession} />
          <Link class="link" to={{ past: '' }}>
            Browse past work
          </Link>
        </div>
      )}
    </>
  );
}
