import type { Span } from '../../protocol/spans.js';
import type { Detector } from './detector.js';

const BEGIN = '-----BEGIN ';
const HEADER = /-----BEGIN [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g;
const UNFINISHED_HEADER = /-{1,5}$|-----(?:B|BE|BEG|BEGI|BEGIN|BEGIN [A-Z\d ]{0,48}-{0,4})$/g;
/** Between two lines of a key there may be escapes, quotes, line numbers, a file's name or the key's own headers. */
const NEXT_LINE = /(?:(?!-----)[^]){0,160}?[A-Za-z\d+/=]{32,}/y;
const FOOTER = /(?:(?!-----)[^]){0,160}-----END [A-Z\d ]{0,48}-----/y;
const CUT_LINE = /(?:\r?\n|\\n)[A-Za-z\d+/]{8,}/y;
/** The most text that the patterns above read past a key's last line. */
const REACH = 160 + 64;

interface Block extends Span {
  /** A header alone is code or prose about keys. */
  hasBody: boolean;
  hasFooter: boolean;
}

/** PEM and PGP private keys, whole or cut short. */
export const privateKeys: Detector = {
  find(text, spans) {
    if (!text.includes(BEGIN)) return;
    for (const { start, end, hasBody } of blocksIn(text)) if (hasBody) spans.push({ start, end });
  },

  undecided(text, from) {
    const open = blocksIn(text).find(({ end, hasFooter }) => !hasFooter && end + REACH > text.length);
    UNFINISHED_HEADER.lastIndex = from;
    return open?.start ?? UNFINISHED_HEADER.exec(text)?.index ?? text.length;
  },
};

function blocksIn(text: string): Block[] {
  const blocks: Block[] = [];
  HEADER.lastIndex = 0;
  for (let header; (header = HEADER.exec(text));) {
    let end = HEADER.lastIndex;
    const take = (pattern: RegExp): boolean => {
      pattern.lastIndex = end;
      if (!pattern.test(text)) return false;
      end = pattern.lastIndex;
      return true;
    };
    let hasBody = false;
    while (take(NEXT_LINE)) hasBody = true;
    const hasFooter = take(FOOTER);
    if (!hasFooter && take(CUT_LINE)) hasBody = true;
    blocks.push({ start: header.index, end, hasBody, hasFooter });
    HEADER.lastIndex = end;
  }
  return blocks;
}
