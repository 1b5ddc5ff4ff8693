import { computed } from '@preact/signals';
import type { VNode } from 'preact';
import { address } from '../state/address.js';
import { chatState } from '../state/chat.js';
import { drawerOpen } from '../state/view.js';
import { Icon } from '../widgets/icon.js';

const othersWaiting = computed(() => {
  const { sessions = [], open } = chatState.value ?? {};
  const onScreen = address.value.past === undefined ? open : undefined;
  return sessions.filter(({ id, state }) => state === 'waiting' && id !== onScreen).length;
});

/** Opens the sidebar on a narrow screen, and shows how many other sessions need an answer. */
export function DrawerButton(): VNode {
  const waiting = othersWaiting.value;
  const label = waiting === 0 ? 'Sessions' : `Sessions, ${waiting} waiting for an answer`;
  return (
    <button
      class="icon-button drawer-button"
      aria-label={label}
      title={label}
      onClick={() => (drawerOpen.value = true)}
    >
      <Icon name="menu" />
      {waiting > 0 && <span class="badge">{waiting}</span>}
    </button>
  );
}
