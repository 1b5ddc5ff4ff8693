import type { VNode } from 'preact';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import { stop } from '../../lib/chat/command-outcome.js';
import type { Outgoing } from '../../lib/chat/outbox.js';
import { shortSize } from '../../lib/chat/units.js';
import { typedText } from '../../lib/chat/entry-view.js';
import type { Wait } from '../../lib/chat/labels.js';
import type { Message, Saved } from '../../lib/protocol/events.js';
import type { Attachment } from '../../lib/protocol/sessions.js';
import { download, isPicture, saveFile } from '../client/files.js';
import { applyOutcome } from '../composer/apply-outcome.js';
import { draftOf } from '../state/drafts.js';
import { attempt, showDialog } from '../state/view.js';
import { Button } from '../widgets/button.js';
import { Dialog } from '../widgets/dialog.js';
import { Folded } from '../widgets/folded.js';
import { Icon } from '../widgets/icon.js';
import { Picture } from '../widgets/picture.js';
import { Timestamp } from './timestamp.js';

const TYPED_CHARACTERS = 1200;

export function UserMessage({
  chat,
  message,
  wait,
}: {
  chat: ChatClient;
  message: Saved<Message>;
  wait?: Wait;
}): VNode {
  const { session, turn } = message;
  const cancel = (): void => attempt(applyOutcome(session, stop(chat, session, { turn })));
  return (
    <article class="typed" data-waiting={wait !== undefined} aria-label="You">
      <Bubble session={session} text={typedText(message)} attachments={message.attachments ?? []} />
      {wait ? (
        <footer class="delivery">
          <Icon name="clock" /> {wait.text}
          <Button class="link" label={wait.isSteer ? 'Stop the turn' : 'Cancel'} onClick={cancel} />
        </footer>
      ) : (
        <footer class="message-footer">
          <Timestamp time={message.time} />
        </footer>
      )}
    </article>
  );
}

export function OutgoingMessage({ chat, row, online }: { chat: ChatClient; row: Outgoing; online: boolean }): VNode {
  const edit = (): void => {
    draftOf(row.session).restore(row.text, row.attachments);
    chat.discard(row.id);
  };
  return (
    <article class="row typed" data-waiting={!online || row.error !== undefined} aria-label="You">
      <Bubble session={row.session} text={row.text} attachments={row.attachments} />
      {row.error === undefined ? (
        <footer class={online ? 'delivery late' : 'delivery'}>
          <Icon name="clock" /> {online ? 'Sending' : 'Waiting for the connection'}
        </footer>
      ) : (
        <footer class="delivery">
          <span class="problem" role="alert">
            Not sent. {row.error}
          </span>
          <Button class="link" label="Retry" onClick={() => chat.retry(row.id)} />
          <Button class="link" label="Edit" onClick={edit} />
        </footer>
      )}
    </article>
  );
}

function Bubble({ session, text, attachments }: Pick<Outgoing, 'session' | 'text' | 'attachments'>): VNode {
  return (
    <>
      {attachments.length > 0 && (
        <div class="attachments">
          {attachments.map((attachment) => (
            <AttachedFile key={attachment.path} session={session} attachment={attachment} />
          ))}
        </div>
      )}
      {text && (
        <div class="bubble">
          <Folded text={text} limit={TYPED_CHARACTERS}>
            {(shown) => <p dir="auto">{shown}</p>}
          </Folded>
        </div>
      )}
    </>
  );
}

function AttachedFile({ session, attachment }: { session: string; attachment: Attachment }): VNode {
  const { name, size, mimeType } = attachment;
  const picture = (alt: string): VNode => <Picture session={session} source={attachment} alt={alt} />;
  if (isPicture(mimeType)) {
    const enlarge = (): void =>
      showDialog(
        <Dialog title={name} class="lightbox">
          {picture(name)}
        </Dialog>,
      );
    return (
      <button class="thumbnail" aria-label={`View ${name}`} title={name} onClick={enlarge}>
        {picture('')}
      </button>
    );
  }
  const save = async (): Promise<void> => saveFile(name, await download(session, attachment));
  return (
    <button class="file" title={`Download ${name}`} onClick={() => attempt(save())}>
      {picture('')}
      <span class="file-facts">
        <span>{name}</span>
        <small>{shortSize(size)}</small>
      </span>
    </button>
  );
}
