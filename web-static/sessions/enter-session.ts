import type { ChatClient } from '../../lib/chat/chat-client.js';
import type { Session } from '../../lib/protocol/sessions.js';
import { focusComposer } from '../composer/composer.js';
import { drawerOpen } from '../state/view.js';

/** Goes to a session that a dialog has just made. */
export function enterSession(chat: ChatClient, { id }: Session): void {
  chat.open(id);
  drawerOpen.value = false;
  // The first session opens automatically while the dialog still holds the focus, so focus its message box afterwards.
  requestAnimationFrame(focusComposer);
}
