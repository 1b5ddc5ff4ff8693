import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { messageOf } from '../../lib/protocol/errors.js';

/** A new request is a new object, so that asking again moves the focus to the panel. */
export interface RecallRequest {
  text?: string;
  compacted?: true;
}

export const dialog = signal<VNode | undefined>(undefined);
export const drawerOpen = signal(false);
export const recall = signal<RecallRequest | undefined>(undefined);
/** Changes each time the daemon is reached, for what failed without it. */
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
  // On a phone the chat is inert until it has been drawn again.
  requestAnimationFrame(() => (focusBeforeRecall as HTMLElement | null)?.focus());
}

/** For what a click starts: nobody waits for it, and its failure is shown. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => (toast.value = { text: messageOf(error), failure: true }));
}
