import type { VNode } from 'preact';
import type { Chat } from '../../lib/chat/chat-client.js';
import { isBusy, type History } from '../../lib/chat/history.js';
import { elapsed } from '../../lib/chat/units.js';
import { describeActivity } from '../../lib/chat/wording.js';
import { useNow } from '../state/use-now.js';
import { ApprovalCard } from './approval-card.js';
import { ReplyText } from './entry.js';

/** What has not ended yet: the reply being written, what waits for an answer, and what the agent is doing. */
export function LiveTurn({ chat, history, online }: { chat: Chat; history: History; online: boolean }): VNode {
  return (
    <>
      {history.reply && (
        <article class="row streamed" aria-label="Agent, still writing">
          <ReplyText text={history.reply} growing />
        </article>
      )}
      {history.approvals.map((approval) => (
        <ApprovalCard key={approval.id} chat={chat} approval={approval} />
      ))}
      {isBusy(history) && history.approvals.length === 0 && <Activity history={history} online={online} />}
    </>
  );
}

function Activity({ history, online }: { history: History; online: boolean }): VNode {
  const now = useNow(1000);
  const doing = describeActivity(history);
  return (
    <p class="row minor activity" data-live={online}>
      <span class="pulse" />
      <span class="doing" title={doing}>
        {online ? doing : 'It was working when the connection was lost'}
      </span>
      {online && <span class="elapsed">{elapsed((history.compaction ?? history.turns[0]!).time, now)}</span>}
    </p>
  );
}
