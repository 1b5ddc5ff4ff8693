/** The code in one of markdown-it's code tokens, and the language that its fence names, as in `TS:main.ts`. */
export function codeBlockOf({ content, info }: { content: string; info: string }): { code: string; language: string } {
  return { code: content.replace(/\n$/, ''), language: /^[\w+#-]*/.exec(info.trim())![0].toLowerCase() };
}
