import bash from 'highlight.js/lib/languages/bash';
import c from 'highlight.js/lib/languages/c';
import cpp from 'highlight.js/lib/languages/cpp';
import csharp from 'highlight.js/lib/languages/csharp';
import css from 'highlight.js/lib/languages/css';
import diff from 'highlight.js/lib/languages/diff';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import go from 'highlight.js/lib/languages/go';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import json from 'highlight.js/lib/languages/json';
import kotlin from 'highlight.js/lib/languages/kotlin';
import php from 'highlight.js/lib/languages/php';
import python from 'highlight.js/lib/languages/python';
import ruby from 'highlight.js/lib/languages/ruby';
import rust from 'highlight.js/lib/languages/rust';
import shell from 'highlight.js/lib/languages/shell';
import sql from 'highlight.js/lib/languages/sql';
import swift from 'highlight.js/lib/languages/swift';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';
import { createLowlight } from 'lowlight';

/** Past this, colouring would hold up the screen. */
const MOST_CHARACTERS = 10_000;
/** The grammars take quadratic time over a long line, or a long run of white space. */
const SLOW_TO_COLOUR = /^.{400}|\s{400}/m;

const SCOPES = {
  keyword: ['keyword', 'selector-tag', 'name', 'doctag'],
  string: ['string', 'regexp'],
  number: ['number', 'literal', 'symbol'],
  comment: ['comment', 'quote', 'meta'],
  name: ['title', 'section', 'selector-id', 'selector-class'],
  type: ['type', 'built_in', 'attr', 'attribute', 'variable', 'template-variable'],
  added: ['addition'],
  removed: ['deletion'],
  plain: ['subst'],
};

export type CodeKind = keyof typeof SCOPES;

export interface CodeSpan {
  text: string;
  kind: CodeKind;
}

const KINDS = new Map(
  Object.entries(SCOPES).flatMap(([kind, scopes]) => scopes.map((scope) => [`hljs-${scope}`, kind as CodeKind])),
);

const lowlight = createLowlight({ bash, c, cpp, csharp, css, diff, dockerfile, go, ini, java, json, kotlin });
lowlight.register({ php, python, ruby, rust, shell, sql, swift, typescript, xml, yaml });
lowlight.registerAlias({ typescript: ['javascript', 'js', 'jsx', 'mjs', 'cjs'] });

type Node = ReturnType<typeof lowlight.highlight>['children'][number];

/** The spans' texts add up to `code`. An unknown language gives one plain span. */
export function highlight(code: string, language: string): CodeSpan[] {
  const plain: CodeSpan[] = [{ text: code, kind: 'plain' }];
  if (code.length > MOST_CHARACTERS || SLOW_TO_COLOUR.test(code) || !lowlight.registered(language)) return plain;
  try {
    return lowlight.highlight(language, code).children.flatMap((node) => spansOf(node, 'plain'));
  } catch {
    // Nested deeper than the stack.
    return plain;
  }
}

function spansOf(node: Node, outer: CodeKind): CodeSpan[] {
  if (node.type === 'text') return [{ text: node.value, kind: outer }];
  if (node.type !== 'element') return [];
  const [scope = ''] = node.properties.className as string[];
  return node.children.flatMap((child) => spansOf(child, KINDS.get(scope) ?? outer));
}
