import type { Editor } from '../composer/editor.js';
import type { Size } from '../terminal.js';
import { box, BOX_COLUMNS, rule } from '../text/frame.js';
import { fill, span, type Line, type Drawing } from '../text/line.js';
import { graphemes, textWidth } from '../text/width.js';
import { THEME } from '../theme.js';

/** The size inside the border of a full-screen view. */
export function innerSize({ width, height }: Size): Size {
  return { width: width - BOX_COLUMNS, height: Math.max(1, height - 2) };
}

/** A view over the whole screen, with a title above and its keys below. */
export function renderPage(title: string, content: Drawing, footer: Line, size: Size): Drawing {
  const lines = fill(content.lines, innerSize(size).height);
  return box({ ...content, lines }, { width: size.width, title: [span(title, THEME.selected)], footer });
}

/** A one-line text field above a labelled horizontal line. */
export function renderField({ text, cursor }: Editor, placeholder: string, label: Line, width: number): Drawing {
  const room = Math.max(1, width - 4);
  const before = graphemes(text.slice(0, cursor)).slice(-room);
  while (textWidth(before.join('')) > room) before.shift();
  const shown = text ? span(before.join('') + text.slice(cursor)) : span(placeholder, THEME.muted);
  return {
    lines: [[span('> ', THEME.muted), shown], rule(label, width)],
    cursor: { row: 0, column: 2 + textWidth(before.join('')) },
  };
}
