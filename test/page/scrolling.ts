import type { Page } from 'playwright-core';
import { conversation } from './browser.js';

/**
 * Scrolls by `step` pixels at a time until that end of the chat is reached. Returns each move that did not shift the
 * row on screen by just that distance, and the most rows that the DOM held.
 */
export function scrollThrough(page: Page, step: number) {
  return conversation(page).evaluate(async (viewport, by) => {
    const jumps: string[] = [];
    let mostRows = 0;
    for (;;) {
      const rows = [...viewport.querySelectorAll<HTMLElement>('[data-seq]')];
      mostRows = Math.max(mostRows, rows.length);
      const from = viewport.scrollTop;
      viewport.scrollBy(0, by);
      const row = rows.findLast(({ offsetTop }) => offsetTop <= viewport.scrollTop) ?? rows[0]!;
      const { top } = row.getBoundingClientRect();
      const more = viewport.textContent.includes(by > 0 ? 'Show later messages' : 'Show earlier messages');
      if (viewport.scrollTop === from && !more) return { jumps, mostRows };
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
      const shift = row.getBoundingClientRect().top - top;
      if (row.isConnected && Math.abs(shift) > 2) jumps.push(`${row.dataset.seq} moved by ${shift}`);
      // Rows are dropped at the end of the chat too, but never the one on screen. A run of steps may be replaced by a longer one.
      if (!row.isConnected && !row.querySelector('.step-line')) jumps.push(`${row.dataset.seq} was dropped`);
      if (jumps.length > 3) return { jumps, mostRows };
    }
  }, step);
}
