import type { Chat } from '../../history/chat.js';
import { readOn } from '../../history/hit-pages.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Hit, RecallScope, ShowResult } from '../../protocol/recall.js';
import { hang, span, type Line } from '../text/line.js';
import { wrapIndented, wrapText } from '../text/wrap.js';
import { THEME } from '../theme.js';
import { hasMatch, hitLines } from './hit-lines.js';
import { Pager } from './pager.js';

const NEIGHBOURS = 3;
const MOST_CHARACTERS = 200_000;
const BAR = span('▌ ', THEME.accent);

/** A hit in full between its neighbours, scrolled to its first match. */
export async function openHit(chat: Chat, scope: RecallScope, id: string, query: string): Promise<Pager> {
  const { before, hit, after, nextOffset } = await fetchHit(chat, scope, id);
  const layOut = (width: number): Line[] => {
    const linesOf = (passage: Hit): Line[] =>
      hitLines(passage, query, passage === hit && scope.all === true).flatMap((line) => wrapIndented(line, width - 2));
    const rest =
      nextOffset === undefined ? [] : wrapText(`… oct-recall --show ${id} has the rest`, width - 2, THEME.warning);
    return [
      ...before.flatMap((passage) => [...hang(linesOf(passage), span('  ')), []]),
      ...hang([...linesOf(hit), ...rest], BAR, BAR),
      ...after.flatMap((passage) => [[], ...hang(linesOf(passage), span('  '))]),
    ];
  };
  return new Pager('Recall', layOut, (lines) => {
    const start = lines.findIndex((line) => line[0] === BAR);
    return Math.max(start - 4, lines.findIndex((line) => line[0] === BAR && hasMatch(line)) - 10);
  });
}

async function fetchHit(chat: Chat, scope: RecallScope, id: string): Promise<ShowResult> {
  const request = { ...scope, id, maxChars: LIMITS.hitCharacters };
  return readOn(
    await chat.request('recall.show', { ...request, context: NEIGHBOURS }),
    (offset) => chat.request('recall.show', { ...request, offset }),
    ({ hit }) => hit.text.length < MOST_CHARACTERS,
  );
}
