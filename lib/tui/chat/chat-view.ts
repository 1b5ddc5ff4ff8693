import { stop } from '../../chat/command-outcome.js';
import { isBusy, runningTurn } from '../../chat/timeline.js';
import { LIMITS } from '../../protocol/limits.js';
import { keyOf, type Input } from '../input/keys.js';
import { scrollByKey } from '../scrollback.js';
import type { Size } from '../terminal.js';
import { hints } from '../text/frame.js';
import { fill, spaces, span, spread, stack, type Line, type Drawing } from '../text/line.js';
import { THEME } from '../theme.js';
import type { AppContext, View } from '../view.js';
import { helpView } from '../views/help.js';
import { Pager } from '../views/pager.js';
import { SessionSwitcher } from '../views/session-switcher.js';
import { commandsFor } from './commands.js';
import { SessionController } from './session-controller.js';
import { isWorking, renderActivity, renderStatus, SPINNER_MS } from './status.js';

/** Older entries are fetched when fewer than this many loaded entries remain above the screen. */
const PREFETCH_ENTRIES = 30;

/** One session's screen: the timeline, any pending approval, the composer and the status line. */
export class ChatView implements View {
  readonly controller: SessionController;
  readonly #app: AppContext;
  /** Keys pressed while an attachment is being read. They are replayed once its marker has been inserted. */
  readonly #typedAhead: Input[] = [];
  #expanded = false;
  #lastKey = '';
  #quitArmed = false;
  #timelineRows = 0;
  /** The page that was last requested. A request that fails is repeated only after the next key press. */
  #requestedBefore: number | undefined;

  constructor(app: AppContext, session: string) {
    this.#app = app;
    this.controller = new SessionController(app, session);
  }

  render({ width, height }: Size): Drawing {
    const { state } = this.#app.chat;
    const { composer, card } = this.controller;
    const placeholder =
      card?.placeholder ??
      (runningTurn(state.timeline) ? 'Steer the agent' : 'Message the agent · / for commands · F1 for help');
    const box = composer.render(width, Math.max(1, Math.floor(height * 0.4)), placeholder);
    const cardRows = Math.min(Math.max(12, Math.floor(height * 0.6)), height - box.lines.length - 2);
    const asking = card?.render(width, cardRows, composer.draft.editor.text, state.timeline.approvals.length) ?? [];

    this.#timelineRows = Math.max(0, height - box.lines.length - asking.length - (card ? 2 : 3));
    const timeline = this.#renderTimeline(width);
    if (isWorking(state)) this.#app.redraw(SPINNER_MS);
    const status = this.#quitArmed
      ? [span('Press Ctrl+C again to leave', THEME.warning)]
      : renderStatus(state, width - 2);
    const above = fill(
      [...timeline, ...(card ? [] : [[]]), this.#renderActivityLine(width)],
      this.#timelineRows + (card ? 1 : 2),
    );
    return stack({ lines: above }, { lines: asking }, box, { lines: [[spaces(1), ...status]] });
  }

  handle(input: Input): void {
    if (this.controller.isReading) return void this.#typedAhead.push(input);
    const key = keyOf(input);
    const wasArmed = this.#quitArmed;
    const chord = this.#lastKey === 'ctrl+x' ? `ctrl+x ${key}` : key;
    [this.#lastKey, this.#quitArmed, this.#requestedBefore] = [key, false, undefined];
    if (scrollByKey(this.controller.scrollback, key, this.#timelineRows)) return;
    const work = (): unknown => (key === 'ctrl+c' ? this.#interrupt(wasArmed) : this.#act(chord, input));
    void this.controller.attempt(work).then(() => this.#typedAhead.splice(0).forEach((held) => this.handle(held)));
  }

  refresh(): void {
    this.controller.blocks.dropNotes();
    this.controller.composer.forgetSubmitted();
  }

  #act(key: string, input: Input): unknown {
    const app = this.#app;
    const { controller } = this;
    const { composer, card } = controller;
    switch (key) {
      case 'escape':
        return composer.closeMenu() || this.#stop() || controller.scrollback.toEnd();
      case 'alt+v':
      case 'ctrl+v':
      case 'f9':
        return controller.attachClipboard();
      case 'ctrl+g':
      case 'ctrl+x ctrl+e':
        return controller.editDraft();
      case 'ctrl+o':
        return card ? this.#showInFull(card.approval.id) : (this.#expanded = !this.#expanded);
      case 'ctrl+r':
        return controller.openRecall();
      case 'ctrl+s':
        return app.show(new SessionSwitcher(app));
      case 'f1':
        return app.show(helpView(commandsFor(app)));
    }
    if (composer.draft.editor.text === '') {
      if (key === 'ctrl+d') return app.quit();
      if (card && (key === 'up' || key === 'down')) return card.move(key === 'up' ? -1 : 1);
    }
    return composer.handle(input);
  }

  #showInFull(id: string): void {
    const layOut = (width: number): Line[] => {
      const { card } = this.controller;
      return card?.approval.id === id ? card.inFull(width) : [[span('This is no longer pending.', THEME.muted)]];
    };
    this.#app.show(new Pager('Waiting for an answer', layOut));
  }

  /** Ctrl+C clears the draft, or stops the turn if the draft is empty. A second Ctrl+C in a row quits. */
  #interrupt(wasArmed: boolean): unknown {
    if (wasArmed) return this.#app.quit();
    this.#quitArmed = true;
    const { composer } = this.controller;
    return composer.draft.editor.text === '' ? this.#stop() : composer.dropFrom(0);
  }

  #stop(): Promise<unknown> | undefined {
    const { chat } = this.#app;
    const { open: session, timeline } = chat.state;
    return session && isBusy(timeline) ? this.controller.applyOutcome(stop(chat, session)) : undefined;
  }

  #renderTimeline(width: number): Line[] {
    const { chat } = this.#app;
    const { scrollback, blocks } = this.controller;
    const { timeline, connection } = chat.state;
    const { lines, first } = scrollback.view(
      blocks.of(chat.state, { width, expanded: this.#expanded }),
      this.#timelineRows,
    );
    if (timeline.loaded && timeline.browsing === scrollback.following) chat.browse(!scrollback.following);

    const before = timeline.entries[0]?.seq;
    const wantsOlder = !scrollback.following && timeline.more && first < PREFETCH_ENTRIES;
    if (wantsOlder && connection.state === 'online' && before !== this.#requestedBefore) {
      this.#requestedBefore = before;
      // `first` is 0 when the user has jumped to entries that are not loaded, as with Ctrl+Home. Fetch large pages
      // then.
      void this.controller.attempt(() => chat.loadOlder(first === 0 ? LIMITS.historyPage : undefined));
    }
    return lines;
  }

  #renderActivityLine(width: number): Line {
    const { scrollback, uploading, isReading } = this.controller;
    const position = scrollback.following ? [] : [span('↓ ', THEME.accent), ...hints(['ctrl+end', 'to the latest'])];
    const room = position.length > 0 ? width - 26 : width;
    const own = isReading ? '▣ Reading the attachment' : uploading.size > 0 && '↑ Uploading the attachments';
    const activity = own ? [span(own, THEME.accent)] : renderActivity(this.#app.chat.state, room);
    return spread(activity, position, width);
  }
}
