import MarkdownIt, { type Token } from 'markdown-it';
import { h, type ComponentChild, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { CodeBlock } from './code-block.js';

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
// Or `main.py` and `run.sh` would be taken for web sites.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

/** Built as elements from the parser's tokens: no text of the agent's is ever read as HTML. */
export function Markdown({ text }: { text: string }): VNode {
  return useMemo(() => <div class="prose">{elementsOf(parser.parse(text, {}))}</div>, [text]);
}

function elementsOf(tokens: Token[]): ComponentChild[] {
  const open: { token: Token; siblings: ComponentChild[] }[] = [];
  let children: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, siblings: children });
      children = [];
    } else if (token.nesting === -1) {
      const parent = open.pop()!;
      parent.siblings.push(containerOf(parent.token, children));
      children = parent.siblings;
    } else {
      children.push(leafOf(token));
    }
  }
  return children;
}

function containerOf(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  switch (token.type) {
    case 'link_open':
      return linkTo(String(token.attrGet('href')), children);
    case 'heading_open':
      // The session's title is the page's one first-level heading.
      return h(token.tag <= 'h2' ? 'h2' : 'h3', null, children);
    case 'ordered_list_open':
      return <ol start={Number(token.attrGet('start') ?? 1)}>{children}</ol>;
    case 'table_open':
      return (
        <div class="table" tabIndex={0}>
          <table>{children}</table>
        </div>
      );
    default:
      return h(token.tag, { style: token.attrGet('style') ?? undefined }, children);
  }
}

function leafOf(token: Token): ComponentChild {
  switch (token.type) {
    case 'inline':
      return elementsOf(token.children ?? []);
    case 'fence':
    case 'code_block':
      return <CodeBlock code={token.content.replace(/\n$/, '')} language={/^[\w+#-]*/.exec(token.info.trim())![0]} />;
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'image':
      // Fetching it would tell another host whatever the address was made to carry.
      return linkTo(String(token.attrGet('src')), `Image: ${token.content || token.attrGet('src')}`);
    case 'softbreak':
    case 'hardbreak':
    case 'hr':
      return h(token.tag, null);
    default:
      return token.content;
  }
}

/** Agents also link to files, which a browser cannot open. */
function linkTo(address: string, label: ComponentChild): VNode {
  return /^(https?:\/\/|mailto:)/i.test(address) ? (
    <a href={address} title={address} target="_blank" rel="noreferrer">
      {label}
    </a>
  ) : (
    <span class="reference" title={address}>
      {label}
    </span>
  );
}
