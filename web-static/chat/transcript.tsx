import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { outgoingRows, type ChatState } from '../../lib/chat/chat-state.js';
import type { Chat } from '../../lib/chat/chat-client.js';
import { runningTurn, startsAtClear } from '../../lib/chat/history.js';
import { inReadingOrder } from '../../lib/chat/reading-order.js';
import { waitOf, WAS_CLEARED } from '../../lib/chat/wording.js';
import type { ChatEntry } from '../../lib/protocol/events.js';
import type { Session } from '../../lib/protocol/sessions.js';
import { focusComposer } from '../composer/composer.js';
import { folderName } from '../sessions/folder-name.js';
import { Icon, Logo } from '../widgets/icon.js';
import { Entry, Note } from './entry.js';
import { LiveTurn } from './live-turn.js';
import { useScrollWindow } from './use-scroll-window.js';
import { OutgoingMessage } from './user-message.js';

interface TranscriptProps {
  chat: Chat;
  state: ChatState;
  session: Session | undefined;
}

export function Transcript({ chat, state, session }: TranscriptProps): VNode {
  const { history } = state;
  const { viewport, start, end, following, onScroll, follow } = useScrollWindow(chat, history);
  const outgoing = outgoingRows(state);
  const online = state.connection.state === 'online';
  const lastSent = outgoing.at(-1)?.id;
  useEffect(() => {
    if (lastSent) follow();
  }, [lastSent]);

  // The same elements as before, so that a streamed token draws no row again.
  const [saved, queued] = useMemo(() => {
    const rowOf = (entry: ChatEntry): VNode => (
      <Entry key={entry.seq} chat={chat} entry={entry} wait={waitOf(history, entry)} />
    );
    const shown = inReadingOrder(history.entries.slice(start, end), runningTurn(history)?.id);
    const waits = (entry: ChatEntry): boolean => waitOf(history, entry) !== undefined;
    return [shown.filter((entry) => !waits(entry)).map(rowOf), shown.filter(waits).map(rowOf)];
  }, [history.entries, history.turns, history.approvals, history.compaction, start, end]);

  const jump = (): void => {
    follow();
    // The button goes, and would take the focus with it.
    focusComposer();
  };
  const blank = history.loaded && history.entries.length + history.turns.length + outgoing.length === 0;
  return (
    <div class="transcript">
      <div
        class="viewport"
        ref={viewport}
        onScroll={onScroll}
        role="region"
        aria-label="Conversation"
        aria-busy={!history.loaded}
        tabIndex={0}
      >
        <div class="column">
          {startsAtClear(history) && start === 0 && (
            <div class="row">
              <Note icon="clear" text={WAS_CLEARED} />
            </div>
          )}
          {blank && session && <FirstWords session={session} />}
          {!history.loaded && online && <p class="aside late">Loading the conversation…</p>}
          {(history.more || start > 0) && (
            <p class="aside">{online ? 'Loading earlier messages…' : 'Earlier messages need a connection.'}</p>
          )}
          {saved}
          {end === history.entries.length && (
            <>
              <LiveTurn chat={chat} history={history} online={online} />
              {queued}
              {outgoing.map((row) => (
                <OutgoingMessage key={row.id} chat={chat} row={row} online={online} />
              ))}
              {session?.state === 'terminal' && (
                <p class="aside">
                  This conversation is open in a terminal. What is said there appears here afterwards.
                </p>
              )}
            </>
          )}
        </div>
      </div>
      {!following && (
        <button class="button jump" onClick={jump}>
          <Icon name="down" />
          {history.approvals.length > 0 ? 'An answer is needed' : 'Latest'}
        </button>
      )}
    </div>
  );
}

function FirstWords({ session }: { session: Session }): VNode {
  return (
    <div class="empty">
      <Logo />
      <h2>What shall we do in {folderName(session.cwd)}?</h2>
      <p>This conversation goes on if you close the page, and you can pick it up from a terminal.</p>
      <p class="hint roomy">
        <span>
          <kbd>/</kbd> commands
        </span>
        <span>
          <kbd>Ctrl K</kbd> recall
        </span>
        <span>
          <kbd>Ctrl V</kbd> paste a screenshot
        </span>
      </p>
    </div>
  );
}
