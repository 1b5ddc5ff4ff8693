import type { VNode } from 'preact';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { isBusy, type Timeline } from '../../lib/chat/timeline.js';
import { elapsed } from '../../lib/chat/units.js';
import { describeActivity } from '../../lib/chat/labels.js';
import { useNow } from '../state/use-now.js';
import { ApprovalCard } from './approval-card.js';
import { ReplyText } from './entry.js';

/** Shows the work in progress: the streamed reply, pending approvals and the agent's current activity. */
export function LiveTurn({ chat, timeline, online }: { chat: ChatClient; timeline: Timeline; online: boolean }): VNode {
  return (
    <>
      {timeline.reply && (
        <article class="row streamed" aria-label="Agent, still writing">
          <ReplyText text={timeline.reply} growing />
        </article>
      )}
      {timeline.approvals.map((approval) => (
        <ApprovalCard key={approval.id} chat={chat} approval={approval} />
      ))}
      {isBusy(timeline) && timeline.approvals.length === 0 && <Activity timeline={timeline} online={online} />}
    </>
  );
}

function Activity({ timeline, online }: { timeline: Timeline; online: boolean }): VNode {
  const now = useNow(1000);
  const doing = describeActivity(timeline);
  return (
    <p class="row minor activity" data-live={online}>
      <span class="pulse" />
      <span class="doing" title={doing}>
        {online ? doing : 'It was working when the connection was lost'}
      </span>
      {online && <span class="elapsed">{elapsed((timeline.compaction ?? timeline.turns[0]!).time, now)}</span>}
    </p>
  );
}
