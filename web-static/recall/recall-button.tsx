import type { VNode } from 'preact';
import { closeRecall, openRecall, recall } from '../state/view.js';
import { Icon } from '../widgets/icon.js';

export function RecallButton({ label = 'Recall' }: { label?: string }): VNode {
  return (
    <button
      class="button quiet"
      aria-label={label}
      title="Search (Ctrl+K)"
      onClick={() => (recall.value ? closeRecall() : openRecall())}
    >
      <Icon name="search" />
      <span class="roomy">{label}</span>
    </button>
  );
}
