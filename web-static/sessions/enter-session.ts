import type { ChatClient } from '../../lib/chat/chat-client.js';
import type { Session } from '../../lib/protocol/sessions.js';
import { focusComposer } from '../composer/composer.js';
import { drawerOpen } from '../state/view.js';

/** Goes to a session that a dialog has just made. */
export function enterSession(chat: ChatClient, { id }: Session): void {
  chat.open(id);
  drawerOpen.value = false;
  // A first session opens by itself, behind the dialog, where its message box cannot take the focus.
  requestAnimationFrame(focusComposer);
}
