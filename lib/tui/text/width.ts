import { eastAsianWidth } from 'get-east-asian-width';

const TAB_WIDTH = 4;
const PLAIN = /^[ -~]*$/;

/**
 * Matches one grapheme: a flag, or a character with its marks, modifiers, tags, Hangul endings and joined emoji.
 * `Intl.Segmenter` does the same, but it is slow to load and takes quadratic time on Node 20.
 */
const GRAPHEME =
  /\p{RI}{2}|\n|[^](?:\u200d\p{Extended_Pictographic}|[\p{M}\p{Emoji_Modifier}\p{Join_Control}\u1160-\u11ff\u{e0020}-\u{e007f}]){0,30}/gu;
const INVISIBLE = /^[\p{Cc}\p{Cf}\p{Mn}\p{Me}\p{Zl}\p{Zp}]/u;
const EMOJI = /^\p{Emoji_Presentation}|^\p{Emoji}[\ufe0f\p{Emoji_Modifier}]/u;
const SPACING_MARKS = /(?!^)\p{Mc}/gu;

const KNOWN_WIDTHS = new Uint8Array(0x10000);

export function graphemes(text: string): string[] {
  return PLAIN.test(text) ? text.split('') : (text.match(GRAPHEME) ?? []);
}

/** A grapheme's width in columns. Graphemes of width 0, such as control characters, are never drawn. */
export function graphemeWidth(grapheme: string): number {
  const code = grapheme.codePointAt(0) ?? 0;
  if (grapheme.length === 1) return (KNOWN_WIDTHS[code] ||= measure(grapheme, code));
  return measure(grapheme, code);
}

function measure(grapheme: string, code: number): number {
  if (code === 9) return TAB_WIDTH;
  if (INVISIBLE.test(grapheme)) return 0;
  if (EMOJI.test(grapheme)) return 2;
  return eastAsianWidth(code) + (grapheme.match(SPACING_MARKS)?.length ?? 0);
}

export function textWidth(text: string): number {
  return PLAIN.test(text) ? text.length : graphemes(text).reduce((sum, grapheme) => sum + graphemeWidth(grapheme), 0);
}

/** The longest prefix of `text` that fits in `width` columns. */
export function takeColumns(text: string, width: number): string {
  let end = 0;
  let used = 0;
  for (const [grapheme] of text.matchAll(GRAPHEME)) {
    used += graphemeWidth(grapheme);
    if (used > width) break;
    end += grapheme.length;
  }
  return text.slice(0, end);
}
