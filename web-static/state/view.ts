import type { VNode } from 'preact';
import { messageOf } from '../../lib/protocol/errors.js';
import { Store } from './store.js';

/** A new request is a new object, so that asking again moves the focus to the panel. */
export interface RecallRequest {
  text?: string;
  compacted?: true;
}

export const dialog = new Store<VNode | undefined>(undefined);
export const drawerOpen = new Store(false);
export const recall = new Store<RecallRequest | undefined>(undefined);
/** Changes each time the daemon is reached, for what failed without it. */
export const reconnected = new Store({});
export const toast = new Store<{ text: string; failure?: true } | undefined>(undefined);

let focusBeforeRecall: Element | null = null;

export function openRecall(request: RecallRequest = {}): void {
  if (!recall.value) focusBeforeRecall = document.activeElement;
  recall.set(request);
}

export function closeRecall(): void {
  recall.set(undefined);
  // On a phone the chat is inert until it has been drawn again.
  requestAnimationFrame(() => (focusBeforeRecall as HTMLElement | null)?.focus());
}

/** For what a click starts: nobody waits for it, and its failure is shown. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => toast.set({ text: messageOf(error), failure: true }));
}
