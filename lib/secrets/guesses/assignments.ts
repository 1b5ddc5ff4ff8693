import type { Span } from '../../protocol/spans.js';
import { isKeyLike, isLiteral, isPasswordLike } from './likeness.js';
import { SECRET_WORDS, secretTestFor } from './names.js';
import type { Rule } from './rule.js';
import { secretValue, type LabelledValue } from './value.js';

const NAME_CHARACTERS = 64;
const COLOUR = /(?:\x1b\[[\d;]{0,16}[mK]){0,4}/.source;
const SEPARATOR =
  /(?:\\?["']\]?)?(?:=|:-|[ \t]{0,16}(?::=|=>|:|[ \t]=)[ \t]{0,16})(?![ \t=:?]|(?<! )>)|["'], ?(?=["'])|>| (?<=(?:--|_)[a-z-]{3,32} )/
    .source;
/** In YAML, `password: >-` has its value on the lines below. */
const BLOCK_SCALAR = /[|>][+-]?\r?\n([+-]? +)(\S.*(?:\r?\n\1.*)*)/dy;
const ELEMENT_TEXT = /[^<\n]{1,256}(?=<\/)/y;

/** `PASSWORD=value`, `"api_key": "value"`, `--token value`, `<password>value`, `define('DB_PASSWORD', 'value')` */
export const assignment: Rule = {
  openings: SECRET_WORDS,
  label: new RegExp(`((?:${SECRET_WORDS.join('|')})[\\w-]{0,24})${COLOUR}(${SEPARATOR})${COLOUR}`, 'yi'),
  secrets(text, start, { index, 1: nameEnd = '', 2: separator = '' }) {
    const nameStart = startOfName(text, index);
    const name = text.slice(nameStart, index) + nameEnd;
    const isCapitals = name === name.toUpperCase();
    const isSecret = secretTestFor(name, { isVariable: isCapitals && separator === '=' });
    if (!isSecret) return [];
    const before = text.slice(Math.max(0, nameStart - 2), nameStart);

    if (separator === '>') return before.endsWith('<') ? elementText(text, start, isSecret) : [];
    if (separator === ' ') return secretValue(text, start, name.startsWith('--') ? isSecret : isKeyLike);
    if (separator.includes(',')) return isCapitals && before.startsWith('(') ? secretValue(text, start, isSecret) : [];
    if (/[|>]/.test(text.charAt(start))) return blockScalar(text, start, isSecret);
    // A bare word is usually a variable, but in a compose file's `POSTGRES_PASSWORD: swordfish` it is the password.
    const isComposePassword = isCapitals && separator === ': ' && isSecret === isPasswordLike;
    return secretValue(text, start, (value) =>
      isComposePassword && /^[a-z-]+$/.test(value.text) ? isLiteral(value) : isSecret(value),
    );
  },
};

const NAME_FIELD = /\b(?:name|key)["']?: ?["']?([\w./-]+)["']?,?(?:\r?\n[+-])?\s*["']?$/i;
const SECRET_RECORD = /"(?:SecureString"|keyName":)[^{}]*$/;

/** Finds the `value` of a record whose name field suggests a secret, as Kubernetes, AWS and Azure print them. */
export const valueField: Rule = {
  openings: ['value'],
  label: /[Vv]alue["']?: ?/y,
  secrets(text, start, { index }) {
    const before = text.slice(Math.max(0, index - 2 * NAME_CHARACTERS), index);
    if (SECRET_RECORD.test(before)) return secretValue(text, start, isLiteral);
    const name = NAME_FIELD.exec(before)?.[1];
    const isSecret = name && secretTestFor(name, { isVariable: name === name.toUpperCase() });
    return isSecret ? secretValue(text, start, isSecret) : [];
  },
};

const DATA_ENTRY = /\r?\n[+-]?[ \t]+"?[\w.-]+"?: "?([A-Za-z\d+/]+=*)"?,?(?=\r?\n|$)/dy;

/** Every entry of a Kubernetes Secret is secret, whatever its name. */
export const kubernetesSecret: Rule = {
  openings: ['data'],
  context: /kind"?: "?Secret\b/,
  label: /\bdata(?::|": \{)/y,
  secrets(text, start) {
    const spans: Span[] = [];
    DATA_ENTRY.lastIndex = start;
    for (let entry; (entry = DATA_ENTRY.exec(text)) && !/^\s*kind:/.test(entry[0]);) spans.push(spanOf(entry, 1));
    return spans;
  },
};

function startOfName(text: string, at: number): number {
  const limit = Math.max(0, at - NAME_CHARACTERS);
  while (at > limit && /[\w-]/.test(text.charAt(at - 1))) at--;
  // A colour code ends in a letter, which is no part of the name.
  const colourEnd = text.endsWith('\x1b[', at) ? /^\d*[mK]/.exec(text.slice(at, at + 4)) : null;
  return at + (colourEnd?.[0].length ?? 0);
}

function elementText(text: string, start: number, isSecret: (value: LabelledValue) => boolean): Span[] {
  ELEMENT_TEXT.lastIndex = start;
  const content = ELEMENT_TEXT.exec(text)?.[0];
  return content && isSecret({ text: content, quoted: true, next: '<' })
    ? [{ start, end: start + content.length }]
    : [];
}

function blockScalar(text: string, start: number, isSecret: (value: LabelledValue) => boolean): Span[] {
  const firstLine = /^.{1,2}\r?\n[+-]? +(\S.*)/.exec(text.slice(start, start + 4 * NAME_CHARACTERS))?.[1];
  if (firstLine === undefined || !isSecret({ text: firstLine, quoted: true, next: '\n' })) return [];
  BLOCK_SCALAR.lastIndex = start;
  const block = BLOCK_SCALAR.exec(text);
  return block ? [spanOf(block, 2)] : [];
}

function spanOf({ indices }: RegExpExecArray, group: number): Span {
  const [start, end] = indices![group]!;
  return { start, end };
}
