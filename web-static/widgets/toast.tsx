import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { useStore } from '../state/store.js';
import { toast } from '../state/view.js';
import { Icon, IconButton } from './icon.js';

export function Toast(): VNode {
  const shown = useStore(toast);
  const dismiss = (): void => toast.set(undefined);
  useEffect(() => {
    // Long enough to read it at ease.
    const timer = shown && setTimeout(dismiss, 4000 + shown.text.length * 60);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toasts" role="status">
      {shown && (
        <div class="toast">
          <Icon name={shown.failure ? 'alert' : 'info'} />
          <p>{shown.text}</p>
          <IconButton icon="close" label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
