import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { messageOf } from '../../lib/protocol/errors.js';

/** Each call to `openRecall` creates a new object, so that calling it again refocuses the panel. */
export interface RecallRequest {
  text?: string;
  compacted?: true;
}

export const dialog = signal<VNode | undefined>(undefined);
export const drawerOpen = signal(false);
export const recall = signal<RecallRequest | undefined>(undefined);
/** Changes on each connection to the daemon, so that failed uploads and downloads can be retried. */
export const reconnected = signal({});
export const toast = signal<{ text: string; failure?: true } | undefined>(undefined);

const narrowQuery = matchMedia('(max-width: 820px)');
export const narrowScreen = signal(narrowQuery.matches);
narrowQuery.onchange = ({ matches }) => (narrowScreen.value = matches);

let focusBeforeRecall: Element | null = null;

export function showDialog(content: VNode): void {
  dialog.value = content;
}

export function hideToast(): void {
  toast.value = undefined;
}

export function openRecall(request: RecallRequest = {}): void {
  if (!recall.value) focusBeforeRecall = document.activeElement;
  recall.value = request;
}

export function closeRecall(): void {
  recall.value = undefined;
  // On a phone, the chat cannot take the focus until the next frame has removed its `inert` attribute.
  requestAnimationFrame(() => (focusBeforeRecall as HTMLElement | null)?.focus());
}

/** Shows a toast if `work` fails. Use it in event handlers, where nothing awaits the promise. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => (toast.value = { text: messageOf(error), failure: true }));
}
