import { messageOf } from '../protocol/errors.js';
import type { ChatClient } from './chat-client.js';
import type { ChatState } from './chat-state.js';
import { UNLOADED, withBrowsing, type Timeline } from './timeline.js';
import { TimelineLoader, type ChatPosition } from './timeline-loader.js';

/** Reads any session or conversation without opening it. It does not follow what is added afterwards. */
export class ChatReader {
  readonly #chat: ChatClient;
  readonly #session: string;
  readonly #onChange: () => void;
  #timeline = UNLOADED;
  #problem: string | undefined;
  #loader: TimelineLoader | undefined;
  /** A position that has been asked for and has not been loaded yet. */
  #position: ChatPosition | undefined;

  constructor(chat: ChatClient, session: string, onChange: () => void) {
    this.#chat = chat;
    this.#session = session;
    this.#onChange = onChange;
  }

  get state(): ChatState {
    return { ...this.#chat.state, open: this.#session, timeline: this.#timeline, problem: this.#problem, outbox: [] };
  }

  jumpTo(position: ChatPosition): Promise<void> {
    this.#position = position;
    return this.reload();
  }

  /** Fetches the loaded entries again, so that a newly stored secret is masked in them. */
  async reload(): Promise<void> {
    this.#loader?.close();
    const loader = (this.#loader = new TimelineLoader({
      channel: this.#chat,
      session: this.#session,
      current: () => this.#timeline,
      onChange: (timeline) => this.#show(timeline),
    }));
    try {
      await loader.load(this.#position);
      if (loader === this.#loader) this.#position = undefined;
    } catch (error) {
      if (loader === this.#loader) this.#show(UNLOADED, messageOf(error));
    }
  }

  async loadOlder(limit?: number): Promise<void> {
    await this.#loader?.loadOlder(limit);
  }

  async loadNewer(limit?: number): Promise<void> {
    await this.#loader?.loadNewer(limit);
  }

  browse(browsing: boolean): void {
    this.#timeline = withBrowsing(this.#timeline, browsing);
  }

  #show(timeline: Timeline, problem?: string): void {
    [this.#timeline, this.#problem] = [timeline, problem];
    this.#onChange();
  }
}
