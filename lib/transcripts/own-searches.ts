// Recall must not find its own searches, nor lose the other work that a shell command did beside one.
import { VENDORS } from '../protocol/sessions.js';

/** The note that oct gives an agent after a compaction starts with this. */
export const NOTE_PREFIX = '[oct recall]';

/** Where a command is run, not merely named: `cat man/oct-recall.1` is no search. */
const RECALL_COMMAND = new RegExp(
  [
    /(?:^|[|({`]|\b\w{0,4}sh -l?c ["']?)\s{0,40}/,
    /(?:(?:\w{1,80}=\S{0,400}|env|exec|time|timeout \w+|command|npx|xargs|if|do|then|else|\S{0,400}node["']?) ){0,8}/,
    /(?:["'][^"'\n]{0,400}\/|["']|[^\s"']{0,400}\/)?/,
    /oct(?:-recall|["']? recall)(?![\w./-])/,
  ]
    .map((part) => part.source)
    .join(''),
);
const RECALL_ROUTE = /\bcurl\b[^]{0,800}\/session\/[^\s/]+\/search\b/;
/** It only sets the scene for a search. */
const PREPARATION =
  /^[\s(){}]*(?:$|(?:(?:do|then|else) +)?(?:cd|echo|printf|export|set|sleep|true|for|done|fi)\b[^|>]*$)/;
/** It runs a command, even as an argument of `echo`. */
const SUBSTITUTION = /\$\((?!\()|`/;
const INNER_SHELL = /^\S*sh -l?c (?:'([^']*)'|"([^"]*)")$/;

/** An escape, a here-document, a quotation or a comment. One that is left open runs to the end. */
const LITERAL =
  /\\[^]|(?<!<)<<-? ?["']?([A-Za-z_]\w*)[^]*?(?:\n\t*\1$|(?![^]))|'[^']*'?|"(?:[^"\\]+|\\[^])*"?|(?<!\S)#.*/gm;
const PIPELINE = /(?:[^\n;&|]+|(?<=[>|])&|&>|(?<!\|)\|(?!\|)\s*)+/g;

/** A hit as `oct-recall` prints it, as text and as JSON, and the HTTP answer. */
const HEADING = /^\d{4}-\d\d-\d\d \d\d:\d\d {2}.* {2}\[[\da-z]{6,14}\]\s*$/;
const RESULT_LINE = new RegExp(
  String.raw`^(?:(?:\{"results":\[)?\{"id":"[\da-z]+","session":|\d{4}-\d\d-\d\d \d\d:\d\d {2}(?:${VENDORS.join('|')}) |Using \w+ conversation |There are more: repeat |Nothing matches)`,
);

/** The script less the pipelines that search. It is empty if they were all that it did. */
export function withoutSearches(script: string): string {
  const inner = INNER_SHELL.exec(script);
  const commands = inner?.[1] ?? inner?.[2] ?? script;
  let [rest, from, doesMore] = ['', 0, false];
  for (const { index, 0: pipeline } of commands.replace(LITERAL, masked).matchAll(PIPELINE)) {
    if (RECALL_COMMAND.test(pipeline) || RECALL_ROUTE.test(pipeline)) {
      rest += `${commands.slice(from, index + pipeline.search(/\S/))}…`;
      from = index + pipeline.trimEnd().length;
    } else {
      doesMore ||= !PREPARATION.test(pipeline) || SUBSTITUTION.test(commands.slice(index, index + pipeline.length));
    }
  }
  if (from === 0) return script;
  return doesMore ? rest + commands.slice(from) : '';
}

/** An output less the hits that a search printed into it. */
export function withoutHits(output: string): string {
  let inHit = false;
  const isOther = (line: string): boolean => {
    inHit = HEADING.test(line) || (inHit && /^(?: {4}| {2}(?:>|in) |\s*$)/.test(line));
    return !inHit && !RESULT_LINE.test(line);
  };
  return output.split('\n').filter(isOther).join('\n');
}

/** Of the same length, but nothing in it ends or starts a command, save `$(` in double quotes. */
function masked(literal: string): string {
  if (literal.startsWith('"')) return literal.replace(/[\n;&|`{>]|(?<!\$)\(/g, '_');
  if (literal.startsWith("'")) return literal.replace(/[\n;&|`{>(]/g, '_');
  return ' '.repeat(literal.length);
}
