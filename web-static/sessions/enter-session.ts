import type { Session } from '../../lib/protocol/sessions.js';
import { focusComposer } from '../composer/composer.js';
import { navigate } from '../state/address.js';
import { drawerOpen } from '../state/view.js';

/** Goes to a session that a dialog has just made. */
export function enterSession({ id }: Session): void {
  navigate({ session: id });
  drawerOpen.value = false;
  // The first session opens automatically while the dialog still holds the focus, so focus its message box afterwards.
  requestAnimationFrame(focusComposer);
}
