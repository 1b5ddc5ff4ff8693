import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ChatClient } from '../../lib/chat/chat-client.js';
import type { Timeline } from '../../lib/chat/timeline.js';
import { place } from '../state/address.js';

/** How many rows the DOM holds at the end of the chat, how many at most, and how many are added at a time. */
const END_ROWS = 100;
const MOST_ROWS = 200;
const STEP_ROWS = 50;
const NEAR_EDGE_PX = 600;
const AT_END_PX = 40;

interface ScrollWindow {
  viewport: RefObject<HTMLDivElement | null>;
  /** The entries to draw are those from `start` up to `end`. */
  start: number;
  end: number;
  following: boolean;
  onScroll: () => void;
  follow: () => void;
}

/**
 * Keeps a limited range of entries in the DOM, and moves the range as the user scrolls near either end of it. Each row
 * must have `data-seq`. The hook preserves the scroll position itself, because Safari has no scroll anchoring.
 */
export function useScrollWindow(chat: ChatClient, { entries, more, moreNewer }: Timeline): ScrollWindow {
  const viewport = useRef<HTMLDivElement>(null);
  const anchor = useRef<{ row: HTMLElement; top: number } | undefined>(undefined);
  const seen = useRef({ scrollTop: 0, range: 0 });
  // The `seq` of the first row, or undefined while the view follows the end of the chat.
  const [first, setFirst] = useState<number | undefined>(undefined);
  const position = entries.findIndex(({ seq }) => seq === first);
  const following = position < 0;
  const start = following ? Math.max(0, entries.length - END_ROWS) : position;
  const end = Math.min(entries.length, start + MOST_ROWS);

  const keepScrollPosition = (): void => {
    const element = viewport.current!;
    const { row, top = 0 } = anchor.current ?? {};
    if (following) element.scrollTop = element.scrollHeight;
    else if (row?.isConnected && row.offsetTop !== top) element.scrollTop += row.offsetTop - top;
    seen.current = positionOf(element);
    if (row) anchor.current = { row, top: row.offsetTop };
  };

  const moveWindow = (): void => {
    const element = viewport.current!;
    const nearTop = element.scrollTop < NEAR_EDGE_PX;
    const nearBottom = distanceToEnd(element) < NEAR_EDGE_PX;
    if (nearBottom && end < entries.length) setFirst(entries[start + STEP_ROWS]!.seq);
    else if (nearTop && start > 0) setFirst(entries[Math.max(0, start - STEP_ROWS)]!.seq);
    // Ignore a failure: the offline banner explains it, and reconnecting triggers a render that tries again.
    else if (nearTop && more) chat.loadOlder().catch(() => {});
    else if (nearBottom && moreNewer) chat.loadNewer().catch(() => {});
  };

  const onScroll = (): void => {
    const element = viewport.current!;
    // A resize also fires a scroll event, which must not be mistaken for the user scrolling up.
    if (following && positionOf(element).range !== seen.current.range) return keepScrollPosition();
    const movedUp = element.scrollTop < seen.current.scrollTop;
    seen.current = positionOf(element);
    anchor.current = anchorIn(element);
    const isAtEnd = end === entries.length && !moreNewer && distanceToEnd(element) < (movedUp ? 2 : AT_END_PX);
    if (isAtEnd) setFirst(undefined);
    else if (!following) moveWindow();
    else if (movedUp) setFirst(entries[start]?.seq);
  };

  useLayoutEffect(() => {
    chat.browse(!following);
  }, [following]);
  // The row that the address names is first put inside the range, and then marked and scrolled to once it is drawn.
  const placeIndex = entries.findIndex(({ seq }) => seq === place.value);
  const revealed = useRef<number | undefined>(undefined);
  useLayoutEffect(() => {
    viewport.current!.querySelector('[data-found]')?.removeAttribute('data-found');
    if (place.value === undefined) setFirst(undefined);
  }, [place.value]);
  const revealPlace = (element: HTMLElement): void => {
    if (place.value === undefined) revealed.current = undefined;
    if (placeIndex < 0 || revealed.current === place.value) return;
    const top = entries[Math.max(0, placeIndex - STEP_ROWS / 2)]!.seq;
    if (first !== top) return setFirst(top);
    revealed.current = place.value;
    const row = element.querySelector<HTMLElement>(`[data-seq="${place.value}"]`);
    row?.setAttribute('data-found', '');
    row?.scrollIntoView({ block: row.offsetHeight < element.clientHeight ? 'center' : 'start' });
    anchor.current = anchorIn(element);
  };
  useLayoutEffect(() => {
    const element = viewport.current!;
    revealPlace(element);
    keepScrollPosition();
    if (!following) moveWindow();
    const sizes = new ResizeObserver(keepScrollPosition);
    for (const watched of [element, element.firstElementChild!]) sizes.observe(watched);
    return () => sizes.disconnect();
  });

  const follow = (): void => {
    setFirst(undefined);
    if (moreNewer) void chat.jumpTo('end');
  };
  return { viewport, start, end, following, onScroll, follow };
}

function positionOf({ scrollHeight, scrollTop, clientHeight }: HTMLElement): { scrollTop: number; range: number } {
  return { scrollTop, range: scrollHeight - clientHeight };
}

function distanceToEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement): number {
  return scrollHeight - scrollTop - clientHeight;
}

function anchorIn(viewport: HTMLElement): { row: HTMLElement; top: number } | undefined {
  const rows = [...viewport.querySelectorAll<HTMLElement>('[data-seq]')];
  const row = rows.find(({ offsetTop }) => offsetTop >= viewport.scrollTop) ?? rows.at(-1);
  return row && { row, top: row.offsetTop };
}
