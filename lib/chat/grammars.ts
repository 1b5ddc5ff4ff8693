import type { LanguageFn } from 'highlight.js';

export interface Grammar {
  /** The names that a code fence may use. They are listed here because highlight.js knows them only after loading. */
  names: string[];
  /** Other languages that can be embedded in this one, such as CSS in HTML. */
  embeds?: string[];
  load: () => Promise<{ default: LanguageFn }>;
}

export const GRAMMARS: readonly Grammar[] = [
  { names: ['bash', 'sh', 'zsh'], load: () => import('highlight.js/lib/languages/bash') },
  { names: ['c', 'h'], load: () => import('highlight.js/lib/languages/c') },
  { names: ['cpp', 'c++', 'cc', 'cxx', 'hpp'], load: () => import('highlight.js/lib/languages/cpp') },
  { names: ['csharp', 'c#', 'cs'], load: () => import('highlight.js/lib/languages/csharp') },
  { names: ['css'], load: () => import('highlight.js/lib/languages/css') },
  { names: ['diff', 'patch'], load: () => import('highlight.js/lib/languages/diff') },
  { names: ['dockerfile', 'docker'], embeds: ['bash'], load: () => import('highlight.js/lib/languages/dockerfile') },
  { names: ['go', 'golang'], load: () => import('highlight.js/lib/languages/go') },
  { names: ['ini', 'toml'], load: () => import('highlight.js/lib/languages/ini') },
  { names: ['java'], load: () => import('highlight.js/lib/languages/java') },
  { names: ['json', 'jsonc', 'jsonl'], load: () => import('highlight.js/lib/languages/json') },
  { names: ['kotlin', 'kt', 'kts'], load: () => import('highlight.js/lib/languages/kotlin') },
  { names: ['php'], load: () => import('highlight.js/lib/languages/php') },
  { names: ['python', 'py'], load: () => import('highlight.js/lib/languages/python') },
  { names: ['ruby', 'rb'], load: () => import('highlight.js/lib/languages/ruby') },
  { names: ['rust', 'rs'], load: () => import('highlight.js/lib/languages/rust') },
  { names: ['shell', 'console'], embeds: ['bash'], load: () => import('highlight.js/lib/languages/shell') },
  { names: ['sql'], load: () => import('highlight.js/lib/languages/sql') },
  { names: ['swift'], load: () => import('highlight.js/lib/languages/swift') },
  {
    names: ['typescript', 'ts', 'tsx', 'mts', 'cts', 'javascript', 'js', 'jsx', 'mjs', 'cjs'],
    embeds: ['xml'],
    load: () => import('highlight.js/lib/languages/typescript'),
  },
  {
    names: ['xml', 'html', 'svg', 'plist'],
    embeds: ['css', 'typescript'],
    load: () => import('highlight.js/lib/languages/xml'),
  },
  { names: ['yaml', 'yml'], load: () => import('highlight.js/lib/languages/yaml') },
];

/** The grammars needed to highlight a language. The list is empty for an unknown language. */
export function grammarsFor(language: string): Grammar[] {
  const own = GRAMMARS.find(({ names }) => names.includes(language.toLowerCase()));
  return GRAMMARS.filter((grammar) => grammar === own || own?.embeds?.includes(grammar.names[0]!));
}
