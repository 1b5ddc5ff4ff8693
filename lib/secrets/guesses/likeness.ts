import type { Value } from './value.js';

/** What stands in for a secret in code, templates and manuals. */
const REFERENCE =
  /\$[{(]|\{\{|`.+`|^\$(?:[A-Z_\d]+|[A-Za-z_:.]+)$|^%(?:[sdvq]$|[({]|\w+%$)|^#\{|^<.*>$|^\{.*\}$|^\[.*\]$|^\(.*\)$|^~?\.{0,2}\/[a-z.]+\//;
const PLACEHOLDER =
  /^(?:true|false|null|nil|none|undefined|string|password|pass|secret|token|value|[*x•._-]+)$|^your(?:[-_ ]|[a-z]*$)|redacted|placeholder|\.\.\.|…|\*{3}|xxxx/i;
const NAME = /^[&*!@:]?[A-Za-z_$-]+[!?:.]?$/;
const MEMBER_OR_CALL = /^[&*!@]?[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$]|[([<])/;
const PHRASE_OR_URL = /\s|:\/\/|(?:\b[a-z]{3,}-){3}/;
const SENTENCE = /pass(?:word|phrase)|secret|^[A-Z][a-z]* [a-z]|[.:?]$/;

export function isStandIn(text: string): boolean {
  return REFERENCE.test(text) || PLACEHOLDER.test(text);
}

/** Digits and letters, or the two cases, alternate as they do in no word or name. */
function isJumbled(text: string): boolean {
  const changes = text.match(/\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))/g)?.length ?? 0;
  return changes >= 2 && changes * 12 >= text.length;
}

/** A key or a token is made by a machine, so it is long and looks random. */
export function isKeyLike({ text }: Pick<Value, 'text'>): boolean {
  const isEncoded = /^[\w+/-]{24,}={1,2}$|^[\da-f]{32,}$/.test(text);
  return text.length >= 12 && !PHRASE_OR_URL.test(text) && (isJumbled(text) || isEncoded) && !isStandIn(text);
}

/** For a place that holds only data, such as an environment variable or a command's option. */
export function isLiteral({ text }: Pick<Value, 'text'>): boolean {
  return text.length >= 4 && !isStandIn(text);
}

/** For a place that may hold code or prose instead. A password is chosen by a person, so it can be almost anything. */
export function isPasswordLike(value: Value): boolean {
  if (!isLiteral(value)) return false;
  if (value.quoted) return !(value.text.includes(' ') && SENTENCE.test(value.text));
  return !isCode(value);
}

function isCode({ text, next }: Value): boolean {
  if (NAME.test(text)) return !isJumbled(text);
  if (/^[([{<*&!]+[A-Za-z_.:*]*$|^[^\p{L}\d]+$/u.test(text)) return true;
  if (!MEMBER_OR_CALL.test(text)) return false;
  const isCall = /[([]/.test(text) && (/[([)\]]$/.test(text) || /["',]/.test(next));
  return isCall || !(isJumbled(text) || /^[A-Z].*\d$/.test(text));
}
