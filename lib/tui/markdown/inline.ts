import type { Token } from 'markdown-it';
import { plainText, span, type Line, type Span, type Style } from '../text/line.js';
import { THEME } from '../theme.js';

const STYLES: Record<string, Style> = {
  strong: { bold: true },
  em: { italic: true },
  s: { strike: true },
  a: THEME.link,
};

/** A link's address is always shown, so its text cannot disguise where it leads. */
export function renderInline(tokens: readonly Token[], base: Style = {}): Line {
  const line: Span[] = [];
  const open: { token: Token; style: Style; start: number }[] = [];
  for (const token of tokens) {
    const style = open.at(-1)?.style ?? base;
    if (token.nesting === 1) open.push({ token, style: { ...style, ...STYLES[token.tag] }, start: line.length });
    else if (token.nesting === 0) line.push(...renderLeaf(token, style));
    else {
      const opened = open.pop();
      const address = opened?.token.attrGet('href');
      if (address && address !== plainText(line.slice(opened?.start))) line.push(span(` (${address})`, THEME.muted));
    }
  }
  return line;
}

function renderLeaf(token: Token, style: Style): Line {
  switch (token.type) {
    case 'softbreak':
    case 'hardbreak':
      return [span('\n')];
    case 'code_inline':
      return [span(token.content, { ...style, ...THEME.code })];
    case 'image':
      return [span(token.content || 'image', style), span(` (${token.attrGet('src')})`, THEME.muted)];
    default:
      return [span(token.content, style)];
  }
}
