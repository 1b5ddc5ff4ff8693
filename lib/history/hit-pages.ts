import type { ShowResult } from '../protocol/recall.js';

/** Joins the next pages of a hit to what is shown, until it ends or `wantsMore` says no. */
export async function readOn(
  shown: ShowResult,
  fetchPage: (offset: number) => Promise<ShowResult>,
  wantsMore: (soFar: ShowResult) => boolean,
): Promise<ShowResult> {
  while (shown.nextOffset !== undefined && wantsMore(shown)) {
    const { hit, nextOffset } = await fetchPage(shown.nextOffset);
    shown = { ...shown, nextOffset, hit: { ...shown.hit, text: shown.hit.text + hit.text } };
  }
  return shown;
}
