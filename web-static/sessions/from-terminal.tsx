import type { VNode } from 'preact';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { pastItems } from '../../lib/chat/past-work.js';
import { refreshes } from '../state/chat.js';
import { useRequest } from '../state/use-request.js';
import { useVisits } from '../state/use-visits.js';
import { ListItem } from './list-item.js';

const LISTED = 5;
const REFRESH_MS = 30_000;

interface FromTerminalProps {
  chat: ChatClient;
  current: string | undefined;
  sessionCount: number | undefined;
}

/** Lists the latest conversations that were started outside oct. No event announces them, so the list is polled. */
export function FromTerminal({ chat, current, sessionCount }: FromTerminalProps): VNode | null {
  const visits = useVisits(REFRESH_MS);
  const { value } = useRequest(
    async (signal) =>
      sessionCount === undefined ? undefined : chat.request('conversation.list', { limit: LISTED }, { signal }),
    [sessionCount, visits, refreshes.value],
  );
  if (!value?.conversations.length) return null;
  return (
    <>
      <h2>From a terminal</h2>
      <ul>
        {pastItems([], value).map((item) => (
          <ListItem key={item.id} item={item} current={item.id === current} onDigest />
        ))}
      </ul>
    </>
  );
}
