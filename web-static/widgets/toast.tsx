import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { hideToast, toast } from '../state/view.js';
import { Icon, IconButton } from './icon.js';

export function Toast(): VNode {
  const shown = toast.value;
  useEffect(() => {
    // A longer message stays longer, so that there is time to read it.
    const timer = shown && setTimeout(hideToast, 4000 + shown.text.length * 60);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toasts" role="status">
      {shown && (
        <div class="toast">
          <Icon name={shown.failure ? 'alert' : 'info'} />
          <p>{shown.text}</p>
          <IconButton icon="close" label="Dismiss" onClick={hideToast} />
        </div>
      )}
    </div>
  );
}
