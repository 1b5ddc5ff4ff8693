import { changeOf, isEdit } from '../../history/search-results.js';
import { renderHit, type HitPart } from '../../protocol/hit-text.js';
import type { Hit } from '../../protocol/recall.js';
import { plainText, span, type Line, type Style } from '../text/line.js';
import { CODE_THEME, THEME } from '../theme.js';

const STYLES: Record<HitPart | 'added' | 'removed', Style> = {
  added: THEME.good,
  removed: THEME.error,
  heading: THEME.strong,
  failure: THEME.error,
  detail: THEME.muted,
  match: THEME.match,
};

/** A hit as `oct-recall` prints it, not yet wrapped. That text holds no control characters, so two can mark its parts. */
export function hitLines(hit: Hit, query: string, placed: boolean): Line[] {
  const marked = renderHit(hit, { query, placed, paint: (part, text) => `\x01${part}\x02${text}\x01` });
  const lines = marked.split('\n').map((line) =>
    line.split('\x01').map((piece, index) => {
      const [part = '', text = ''] = piece.split('\x02');
      return index % 2 === 0 ? span(piece) : span(text, STYLES[part as HitPart]);
    }),
  );
  return isEdit(hit) ? lines.map(withChangeColor) : lines;
}

function withChangeColor(line: Line): Line {
  const change = changeOf(plainText(line).replace(/^ {4}/, ''));
  return change ? line.map((part) => (part.style === STYLES.match ? part : span(part.text, CODE_THEME[change]))) : line;
}
