import type { ChatClient } from '../chat/chat-client.js';
import type { Input } from './input/keys.js';
import type { Size, Terminal } from './terminal.js';
import type { Drawing } from './text/line.js';

/** Said by this program to this reader, and never saved. */
export interface Note {
  text: string;
  tone: 'info' | 'error';
}

/** Something that has the screen and the keys to itself. */
export interface View {
  render(size: Size): Drawing;
  handle(input: Input): void;
  /** Fetches again, or drops, the text that it holds, which may show a newly stored secret. */
  refresh?(): void;
}

/** What a view may ask of the program. The screen is redrawn after each input and each change of the chat anyway. */
export interface AppContext {
  readonly chat: ChatClient;
  readonly terminal: Terminal;
  /** Draws again, at once or after a delay. */
  redraw(afterMs?: number): void;
  /** Opens a view over the current one. Esc closes it. */
  show(view: View): void;
  backToChat(): void;
  /** Starts the daemon if it was stopped, and waits until the attempt to connect has ended. */
  reachDaemon(): Promise<void>;
  /** Adds a line to the chat that is open now. */
  note(note: Note): void;
  /** Makes a session with the open one's workspace, engine and model, and opens it. */
  startSession(name?: string): Promise<void>;
  quit(): void;
}
