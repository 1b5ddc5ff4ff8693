import { messageOf } from '../../protocol/errors.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { Line } from '../text/line.js';
import { wrapText } from '../text/wrap.js';
import { THEME } from '../theme.js';
import type { AppContext, View } from '../view.js';
import { Pager } from './pager.js';

type LayOut = (width: number) => Line[];

/** A pager for text from the daemon. It fetches the text again after a secret is stored, and keeps its position. */
export function loadingPager(app: AppContext, title: string, load: () => Promise<LayOut>): View {
  let layOut: LayOut = (width) => wrapText('Opening…', width, THEME.muted);
  let laidOut: { width: number; lines: Line[] } | undefined;
  let latest: Promise<LayOut> | undefined;
  let isLoaded = false;
  const linesAt: LayOut = (width) => {
    if (laidOut?.width !== width) laidOut = { width, lines: layOut(width) };
    return laidOut.lines;
  };
  let pager = new Pager(title, linesAt);
  const refresh = async (): Promise<void> => {
    const loading = (latest = load().catch(
      (error: unknown): LayOut =>
        (width) =>
          wrapText(oneLine(messageOf(error)), width, THEME.error),
    ));
    const loaded = await loading;
    if (loading !== latest) return;
    // A pager whose text fits on the screen follows its end, so the first real text needs a new one.
    if (!isLoaded) pager = new Pager(title, linesAt);
    [layOut, laidOut, isLoaded] = [loaded, undefined, true];
    app.redraw();
  };
  void refresh();
  return {
    render: (size) => pager.render(size),
    handle: (input) => pager.handle(input),
    refresh: () => void refresh(),
  };
}
