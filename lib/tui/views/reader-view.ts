import { ChatReader } from '../../chat/chat-reader.js';
import { titleOf } from '../../chat/labels.js';
import { conversationTitle } from '../../chat/past-work.js';
import type { ChatPosition } from '../../chat/timeline-loader.js';
import { messageOf } from '../../protocol/errors.js';
import { oneLine } from '../../protocol/plain-text.js';
import { TimelinePane } from '../chat/timeline-pane.js';
import type { Input } from '../input/keys.js';
import type { Size } from '../terminal.js';
import { hints } from '../text/frame.js';
import { fill, type Drawing } from '../text/line.js';
import { shortPath } from '../text/short-path.js';
import { wrapText } from '../text/wrap.js';
import { THEME } from '../theme.js';
import type { AppContext, View } from '../view.js';
import { innerSize, renderPage } from './page.js';
import { pagerKey } from './pager.js';
import { stepsView } from './steps-view.js';

/** Shows any session, or a terminal's conversation, without opening or adopting it. */
export class ReaderView implements View {
  readonly #app: AppContext;
  readonly #id: string;
  readonly #reader: ChatReader;
  readonly #pane: TimelinePane;
  #title = '';
  #problem = '';
  #height = 0;
  #isContinuing = false;

  constructor(app: AppContext, id: string, position: ChatPosition) {
    this.#app = app;
    this.#id = id;
    this.#reader = new ChatReader(app.chat, id, () => app.redraw());
    this.#pane = new TimelinePane(this.#reader, (work) => void this.#attempt(work));
    if (typeof position === 'number') this.#pane.showHit(position);
    else if (position === 'start') this.#pane.scrollback.toStart();
    void this.#reader.jumpTo(position);
    void this.#attempt(() => this.#fetchTitle());
  }

  render(size: Size): Drawing {
    const { width, height } = innerSize(size);
    const { timeline, problem } = this.#reader.state;
    const remark = this.#problem || (timeline.loaded || problem ? '' : 'Opening…');
    const below = remark ? wrapText(remark, width, this.#problem ? THEME.error : THEME.muted) : [];
    this.#height = Math.max(1, height - below.length);
    const lines = [...fill(this.#pane.render({ width, height: this.#height }), this.#height), ...below];
    const footer = hints(
      ['home/end', 'jump'],
      ['F2', 'steps'],
      ['c', this.#isSession ? 'continue it' : 'adopt and continue it'],
      ['esc', 'back'],
    );
    return renderPage(this.#title || 'Conversation', { lines }, footer, size);
  }

  handle(input: Input): void {
    const key = pagerKey(input);
    const pane = this.#pane;
    if (pane.handleKey(key, this.#height)) return;
    if (key === 'ctrl+o') pane.expanded = !pane.expanded;
    else if (key === 'f2' || key === 'alt+s') this.#app.show(stepsView(this.#app, pane));
    else if (key === 'c' && input.type === 'text' && !this.#isContinuing) void this.#attempt(() => this.#continue());
  }

  refresh(): void {
    void this.#reader.reload();
    void this.#attempt(() => this.#fetchTitle());
  }

  get #isSession(): boolean {
    return this.#app.chat.state.sessions?.some(({ id }) => id === this.#id) ?? false;
  }

  async #fetchTitle(): Promise<void> {
    const shown = await this.#app.chat.request('session.show', { session: this.#id });
    this.#title = oneLine(`${'path' in shown ? conversationTitle(shown) : titleOf(shown)} · ${shortPath(shown.cwd)}`);
  }

  async #continue(): Promise<void> {
    const { chat } = this.#app;
    this.#isContinuing = true;
    try {
      const adopted = this.#isSession
        ? undefined
        : await chat.request('session.adopt', { conversation: this.#id, env: chat.env });
      chat.open(adopted?.id ?? this.#id);
      this.#app.backToChat();
    } finally {
      this.#isContinuing = false;
    }
  }

  async #attempt(work: () => Promise<void>): Promise<void> {
    this.#problem = '';
    await work().catch((error: unknown) => (this.#problem = oneLine(messageOf(error), 500)));
    this.#app.redraw();
  }
}
