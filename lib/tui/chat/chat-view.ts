import { isBusy, runningTurn } from '../../chat/history.js';
import { stop } from '../../chat/stop.js';
import { LIMITS } from '../../protocol/limits.js';
import { keyOf, type Input } from '../input/keys.js';
import { scrollByKey } from '../scrollback.js';
import type { Size } from '../terminal.js';
import { hints } from '../text/frame.js';
import { fill, spaces, span, spread, stack, type Line, type Picture } from '../text/line.js';
import { THEME } from '../theme.js';
import type { Host, View } from '../view.js';
import { helpView } from '../views/help.js';
import { Pager } from '../views/pager.js';
import { Switcher } from '../views/switcher.js';
import { commandsFor } from './commands.js';
import { Conversation } from './conversation.js';
import { isWorking, renderActivity, renderStatus, SPINNER_MS } from './status.js';

/** Older entries are fetched when the top of the screen comes this near to the first. */
const PREFETCH_ENTRIES = 30;

/** One session's screen: the history, what waits for an answer, the composer and the status line. */
export class ChatView implements View {
  readonly conversation: Conversation;
  readonly #host: Host;
  /** Keys wait while an attachment is read, so that its marker lands where it was asked for, and before Enter. */
  readonly #typedAhead: Input[] = [];
  #expanded = false;
  #lastKey = '';
  #quitArmed = false;
  #historyRows = 0;
  /** So that a page that cannot be had is asked for once a key, and not in a loop. */
  #requestedBefore: number | undefined;

  constructor(host: Host, session: string) {
    this.#host = host;
    this.conversation = new Conversation(host, session);
  }

  render({ width, height }: Size): Picture {
    const { state } = this.#host.chat;
    const { composer, card } = this.conversation;
    const placeholder =
      card?.placeholder ??
      (runningTurn(state.history) ? 'Steer the agent' : 'Message the agent · / for commands · F1 for help');
    const box = composer.render(width, Math.max(1, Math.floor(height * 0.4)), placeholder);
    const cardRows = Math.min(Math.max(12, Math.floor(height * 0.6)), height - box.lines.length - 2);
    const asking = card?.render(width, cardRows, composer.draft.editor.text, state.history.approvals.length) ?? [];

    this.#historyRows = Math.max(0, height - box.lines.length - asking.length - (card ? 2 : 3));
    const history = this.#renderHistory(width);
    if (isWorking(state)) this.#host.redraw(SPINNER_MS);
    const status = this.#quitArmed
      ? [span('Press Ctrl+C again to leave', THEME.warning)]
      : renderStatus(state, width - 2);
    const above = fill(
      [...history, ...(card ? [] : [[]]), this.#renderNews(width)],
      this.#historyRows + (card ? 1 : 2),
    );
    return stack({ lines: above }, { lines: asking }, box, { lines: [[spaces(1), ...status]] });
  }

  handle(input: Input): void {
    if (this.conversation.isReading) return void this.#typedAhead.push(input);
    const key = keyOf(input);
    const wasArmed = this.#quitArmed;
    const chord = this.#lastKey === 'ctrl+x' ? `ctrl+x ${key}` : key;
    [this.#lastKey, this.#quitArmed, this.#requestedBefore] = [key, false, undefined];
    if (scrollByKey(this.conversation.scrollback, key, this.#historyRows)) return;
    const work = (): unknown => (key === 'ctrl+c' ? this.#interrupt(wasArmed) : this.#act(chord, input));
    void this.conversation.attempt(work).then(() => this.#typedAhead.splice(0).forEach((held) => this.handle(held)));
  }

  refresh(): void {
    this.conversation.blocks.dropNotes();
    this.conversation.composer.forgetSubmitted();
  }

  #act(key: string, input: Input): unknown {
    const host = this.#host;
    const { conversation } = this;
    const { composer, card } = conversation;
    switch (key) {
      case 'escape':
        return composer.closeMenu() || this.#stop() || conversation.scrollback.toEnd();
      case 'alt+v':
      case 'ctrl+v':
      case 'f9':
        return conversation.attachClipboard();
      case 'ctrl+g':
      case 'ctrl+x ctrl+e':
        return conversation.editDraft();
      case 'ctrl+o':
        return card
          ? host.show(
              new Pager('Waiting for an answer', (width) =>
                conversation.card?.approval.id === card.approval.id
                  ? conversation.card.inFull(width)
                  : [[span('It no longer waits.', THEME.muted)]],
              ),
            )
          : (this.#expanded = !this.#expanded);
      case 'ctrl+r':
        return conversation.openRecall();
      case 'ctrl+s':
        return host.show(new Switcher(host));
      case 'f1':
        return host.show(helpView(commandsFor(host)));
    }
    if (composer.draft.editor.text === '') {
      if (key === 'ctrl+d') return host.quit();
      if (card && (key === 'up' || key === 'down')) return card.move(key === 'up' ? -1 : 1);
    }
    return composer.handle(input);
  }

  /** Ctrl+C drops the draft, or else stops the turn; and a second in a row leaves. */
  #interrupt(wasArmed: boolean): unknown {
    if (wasArmed) return this.#host.quit();
    this.#quitArmed = true;
    const { composer } = this.conversation;
    return composer.draft.editor.text === '' ? this.#stop() : composer.dropFrom(0);
  }

  #stop(): Promise<unknown> | undefined {
    const { chat } = this.#host;
    const { open: session, history } = chat.state;
    return session && isBusy(history) ? this.conversation.followUp(stop(chat, session)) : undefined;
  }

  #renderHistory(width: number): Line[] {
    const { chat } = this.#host;
    const { scrollback, blocks } = this.conversation;
    const { history, connection } = chat.state;
    const { lines, first } = scrollback.view(
      blocks.of(chat.state, { width, expanded: this.#expanded }),
      this.#historyRows,
    );
    if (history.loaded && history.browsing === scrollback.following) chat.browse(!scrollback.following);

    const before = history.entries[0]?.seq;
    const wantsOlder = !scrollback.following && history.more && first < PREFETCH_ENTRIES;
    if (wantsOlder && connection.state === 'online' && before !== this.#requestedBefore) {
      this.#requestedBefore = before;
      // Only a reader who is bound for a place not yet fetched, such as the start, stands before the first entry.
      void this.conversation.attempt(() => chat.loadOlder(first === 0 ? LIMITS.historyPage : undefined));
    }
    return lines;
  }

  #renderNews(width: number): Line {
    const { scrollback, uploading, isReading } = this.conversation;
    const position = scrollback.following ? [] : [span('↓ ', THEME.accent), ...hints(['ctrl+end', 'to the latest'])];
    const room = position.length > 0 ? width - 26 : width;
    const own = isReading ? '▣ Reading the attachment' : uploading.size > 0 && '↑ Uploading the attachments';
    const news = own ? [span(own, THEME.accent)] : renderActivity(this.#host.chat.state, room);
    return spread(news, position, width);
  }
}
