import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { ago } from '../../lib/chat/units.js';
import type { VendorConversation } from '../../lib/protocol/sessions.js';
import { refreshes } from '../state/chat.js';
import { useRequest } from '../state/use-request.js';
import { showDialog } from '../state/view.js';
import { Button } from '../widgets/button.js';
import { FormDialog, useCloseOnRefresh } from '../widgets/dialog.js';
import { enterSession } from './enter-session.js';
import { folderName } from './folder-name.js';

const LISTED_AT_FIRST = 5;
const MOST_LISTED = 320;

interface AdoptableProps {
  chat: ChatClient;
  online: boolean;
  sessionCount: number | undefined;
}

/** Lists conversations started outside oct. No event announces them, so focusing the tab reloads the list. */
export function Adoptable({ chat, online, sessionCount }: AdoptableProps): VNode | null {
  const [limit, setLimit] = useState(LISTED_AT_FIRST);
  const [visit, setVisit] = useState({});
  useEffect(() => {
    const listener = (): void => setVisit({});
    addEventListener('focus', listener);
    return () => removeEventListener('focus', listener);
  }, []);
  const { value } = useRequest(
    async (signal) =>
      sessionCount === undefined ? undefined : chat.request('conversation.list', { limit: limit + 1 }, { signal }),
    [limit, online, sessionCount, visit, refreshes.value],
  );
  const conversations = value?.conversations ?? [];
  if (conversations.length === 0) return null;
  return (
    <>
      <h2>From a terminal</h2>
      <ul>
        {conversations.slice(0, limit).map((conversation) => (
          <li key={conversation.id}>
            <button class="item" onClick={() => showDialog(<AdoptDialog chat={chat} conversation={conversation} />)}>
              <span class="item-title">{conversation.title ?? 'Untitled conversation'}</span>
              <span class="item-facts">
                {folderName(conversation.cwd)} · {conversation.engine}
              </span>
              <span class="item-state">{ago(conversation.updated)}</span>
            </button>
          </li>
        ))}
      </ul>
      {conversations.length > limit && limit < MOST_LISTED && (
        <Button class="link" label="Show more conversations" onClick={() => setLimit(limit * 4)} />
      )}
    </>
  );
}

function AdoptDialog({ chat, conversation }: { chat: ChatClient; conversation: VendorConversation }): VNode {
  useCloseOnRefresh();
  const adopt = async (): Promise<void> => {
    enterSession(chat, await chat.request('session.adopt', { conversation: conversation.id }));
  };
  return (
    <FormDialog title="Carry on here?" action="Adopt" onSubmit={adopt}>
      <div class="quoted">
        <strong>{conversation.title ?? 'Untitled conversation'}</strong>
        <small>
          {conversation.cwd} · {conversation.engine}
        </small>
      </div>
      <p>
        Its messages are copied into a new session, and the agent keeps its context. If it is still open in a terminal,
        close it there first.
      </p>
    </FormDialog>
  );
}
