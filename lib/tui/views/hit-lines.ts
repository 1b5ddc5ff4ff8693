import type { MatchFinder } from '../../protocol/highlight.js';
import { renderHit, type HitPart } from '../../protocol/hit-text.js';
import type { Hit } from '../../protocol/recall.js';
import { span, type Line, type Style } from '../text/line.js';
import { THEME } from '../theme.js';

const STYLES: Record<HitPart, Style> = {
  added: THEME.good,
  removed: THEME.error,
  heading: THEME.strong,
  failure: THEME.error,
  detail: THEME.muted,
  match: THEME.match,
};

/** Styles the text from `renderHit`. That text has no control characters, so \x01 and \x02 can mark its parts. */
export function hitLines(hit: Hit, query: MatchFinder, showSource: boolean): Line[] {
  const marked = renderHit(hit, { query, showSource, paint: (part, text) => `\x01${part}\x02${text}\x01` });
  return marked.split('\n').map((line) =>
    line.split('\x01').map((piece, index) => {
      const [part = '', text = ''] = piece.split('\x02');
      return index % 2 === 0 ? span(piece) : span(text, STYLES[part as HitPart]);
    }),
  );
}
