/**
 * Of Markdown that grows at its end, the blocks and the text that no more text can change. The last two blocks are
 * not among them: the last may yet turn out to be part of the one before it, such as a list's next item.
 */
export function finishedPart(text: string, firstLines: readonly number[]): { blocks: number; length: number } {
  const blocks = firstLines.length - 2;
  if (blocks <= 0) return { blocks: 0, length: 0 };
  const lineEnd = [...text.matchAll(/\r\n?|\n/g)][firstLines[blocks]! - 1]!;
  return { blocks, length: lineEnd.index + lineEnd[0].length };
}

/** The code in one of markdown-it's code tokens, and the language that its fence names, as in `TS:main.ts`. */
export function codeBlockOf({ content, info }: { content: string; info: string }): { code: string; language: string } {
  return { code: content.replace(/\n$/, ''), language: /^[\w+#-]*/.exec(info.trim())![0].toLowerCase() };
}
