import type { VNode } from 'preact';
import { currentKey } from '../client/sign-in.js';
import { attempt } from '../state/view.js';
import { Icon } from '../widgets/icon.js';
import { bellOn, switchBell } from './push.js';

const LABEL = 'Notify me when a turn ends or needs an answer';

export function BellButton(): VNode {
  const on = bellOn.value;
  const toggle = (): void => attempt(switchBell(currentKey(), !on));
  return (
    <button type="button" class="icon-button bell" aria-label={LABEL} title={LABEL} aria-pressed={on} onClick={toggle}>
      <Icon name="bell" />
    </button>
  );
}
