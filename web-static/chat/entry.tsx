import type { VNode } from 'preact';
import type { Chat } from '../../lib/chat/chat-client.js';
import type { History } from '../../lib/chat/history.js';
import { CUT_SHORT, describeEntry, isGranted, stageOf } from '../../lib/chat/wording.js';
import type { Approval, ChatEntry, Compaction, Message, Saved } from '../../lib/protocol/events.js';
import { openRecall } from '../state/view.js';
import { CopyButton } from '../widgets/copy-button.js';
import { Folded } from '../widgets/folded.js';
import { Icon, type IconName } from '../widgets/icon.js';
import { GrowingMarkdown, Markdown } from '../widgets/markdown.js';
import { ApprovalDetail } from './approval-card.js';
import { Stamp } from './stamp.js';
import { UserMessage } from './user-message.js';

const REPLY_CHARACTERS = 30_000;

interface EntryProps {
  chat: Chat;
  entry: ChatEntry;
  history: History;
}

export function Entry(props: EntryProps): VNode {
  const { entry } = props;
  const minor = entry.type === 'approval' || (entry.type === 'message' && entry.progress);
  return (
    <div class={minor ? 'row minor' : 'row'} data-seq={entry.seq}>
      {contentOf(props)}
    </div>
  );
}

export function ReplyText({ text, growing }: { text: string; growing?: boolean }): VNode {
  return (
    <Folded text={text} limit={REPLY_CHARACTERS}>
      {(shown) => (growing ? <GrowingMarkdown text={shown} /> : <Markdown text={shown} />)}
    </Folded>
  );
}

function contentOf({ chat, entry, history }: EntryProps): VNode {
  switch (entry.type) {
    case 'message':
      if (entry.role === 'user') return <UserMessage chat={chat} message={entry} history={history} />;
      if (entry.role === 'system') return <Note icon="info" text={entry.text} />;
      return entry.progress ? <Progress message={entry} /> : <Answer message={entry} />;
    case 'turn':
      return <Note icon={entry.state === 'failed' ? 'alert' : 'stop'} text={describeEntry(entry)} />;
    case 'approval':
      return <EndedApproval approval={entry} />;
    case 'compaction':
      return entry.state === 'failed' ? (
        <Note icon="alert" text={describeEntry(entry)} />
      ) : (
        <Divider compaction={entry} />
      );
  }
}

function Answer({ message }: { message: Saved<Message> }): VNode {
  return (
    <article class="answer" aria-label="Agent">
      <ReplyText text={message.text} />
      {message.cutShort && <p class="cut-short">{CUT_SHORT}</p>}
      <footer class="afterword">
        <CopyButton text={message.text} label="Copy the answer" />
        <Stamp time={message.time} />
      </footer>
    </article>
  );
}

function Progress({ message }: { message: Message }): VNode {
  const label = stageOf(message);
  return (
    <article class="step progress" aria-label="Update">
      {label && <p class="stage">{label}</p>}
      <ReplyText text={message.text} />
      {message.cutShort && <p class="cut-short">{CUT_SHORT}</p>}
    </article>
  );
}

function EndedApproval({ approval }: { approval: Approval }): VNode {
  const granted = isGranted(approval);
  const line = (
    <>
      <Icon name={granted ? 'check' : 'close'} />
      {describeEntry(approval)}
    </>
  );
  if (!approval.command && !approval.diff) return <p class="step verdict">{line}</p>;
  return (
    <details class="step verdict">
      <summary>
        {line}
        <Icon name="chevron" />
      </summary>
      <ApprovalDetail approval={approval} />
    </details>
  );
}

function Divider({ compaction }: { compaction: Compaction }): VNode {
  return (
    <details class="divider">
      <summary>
        <span>
          <Icon name="compact" />
          {describeEntry(compaction)}
          <Icon name="chevron" />
        </span>
      </summary>
      <div class="summary">
        {compaction.summary ? <ReplyText text={compaction.summary} /> : <p>The engine’s summary cannot be read.</p>}
        {compaction.method === 'vendor' && (
          <button class="link" onClick={() => openRecall({ compacted: true })}>
            Search what was compacted away
          </button>
        )}
      </div>
    </details>
  );
}

export function Note({ icon, text }: { icon: IconName; text: string }): VNode {
  return (
    <p class={icon === 'alert' ? 'note problem' : 'note'}>
      <Icon name={icon} />
      <span>{text}</span>
    </p>
  );
}
