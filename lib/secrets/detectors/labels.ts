import type { Label } from './labelled.js';

/** What stands in for a secret in code, templates and manuals. */
const REFERENCE = /^(?:\$[{(]|\$[A-Z_\d]+$|\$[A-Za-z_:]+$|[<{[(`]|%[sdvq({]|%\w+%|#\{|~?\.{0,2}\/[a-z.]+\/)|\$\{|\{\{/;
const PLACEHOLDER =
  /^(?:true|false|null|nil|none|undefined|string|password|pass|secret|token|value|[*x•._-]+)$|^your|redacted|placeholder|\.\.\.|…|\*{3}|xxxx/i;
/** A name, a member or a call. */
const CODE = /^[&*!@]?[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$]|[([<])|^[&*!@:]?[A-Za-z_$-]+[!?:.]?$/;

function standsIn(value: string): boolean {
  return REFERENCE.test(value) || PLACEHOLDER.test(value);
}

/** Long, and with digits and letters mixed as no word or name has them. */
function looksRandom(value: string): boolean {
  return value.length >= 12 && /\d[A-Za-z]/.test(value) && /[A-Za-z]\d/.test(value) && !value.includes(' ');
}

const URL_PASSWORD = /[^\s/"`<>\\]*/y;

/** `postgres://app:PASSWORD@host` */
const urlPassword: Label = {
  lead: /:\/\/[^\s/:"'`<>\\]{0,128}:/g,
  characters: () => URL_PASSWORD,
  secretLength(value) {
    const password = value.slice(0, Math.max(0, value.lastIndexOf('@')));
    return standsIn(password) ? 0 : password.length;
  },
};

const CREDENTIALS = /[\w.~+/=-]*/y;

/** `Authorization: Basic CREDENTIALS`, and `Bearer TOKEN` anywhere */
const authorization: Label = {
  lead: /authorization[\\"'\]]{0,3} ?[:=,] ?[\\"'[]{0,3}(?:bearer|basic|token) {1,4}|(bearer) {1,4}/gi,
  characters: () => CREDENTIALS,
  secretLength(value, [, alone]) {
    const isSecret = alone ? looksRandom(value) : value.length >= 8 && !/^(?:[a-z]+\.?|[A-Z_]+)$/.test(value);
    return isSecret && !standsIn(value) ? value.length : 0;
  },
};

const BARE = /[^\s"'`\\]*/y;
const BARE_IN_LIST = /[^\s"'`\\&,;)}]*/y;
const QUOTED: Record<string, RegExp> = {
  '"': /(?:[^\n"\\]|\\.)*/y,
  "'": /[^\n']*/y,
  '\\"': /[^\n"\\]*/y,
};

const USER_OPTION = / (?:-[a-zA-Z]{0,4}u ?|--user )(\\"|["'])?[\w.@+-]{1,64}:(\\"|["'])?/;
/** No other command has begun since. Many give `-u user:group`. */
const AFTER_CURL = /(?<=curl(?= )(?:[^\n|;&]|(?<!&)&|(?<=\\\r?)\n){1,190})/;

/** `curl -u admin:PASSWORD` */
const curlPassword: Label = {
  lead: new RegExp(USER_OPTION.source + AFTER_CURL.source, 'g'),
  cue: /curl /,
  characters: ([, opening, own]) => QUOTED[own ?? opening ?? ''] ?? BARE,
  secretLength: (value, [, opening, own]) =>
    standsIn(value) || (opening && own) || /^\s/.test(value) ? 0 : value.length,
};

const NAME =
  /(pass(?:word|wd|phrase)|[_-]pass|_pwd|secret)|token|secret_key_base|(?:api|access|secret|private|account)[_-]?key/;
const SIGN = /(?:\\?["']\]?)?(?:=|[ \t]{0,16}(?::=|=>|:|[ \t]=)[ \t]{0,16}| (?<=--[a-z-]{4,32} ))/;

/** As in an environment: `DB_PASSWORD=value`, where whatever follows is data and not code. */
function isVariable([lead]: RegExpExecArray): boolean {
  return /^[A-Z_]+=(?:\\?["'])?$/.test(lead);
}

/** `PASSWORD=value`, `"api_key": "value"`, `--token value` */
const assignment: Label = {
  lead: new RegExp(`(?:${NAME.source})${SIGN.source}(?![ \\t=>:])(\\\\"|["'])?`, 'gi'),
  characters: (lead) => QUOTED[lead[2] ?? ''] ?? (isVariable(lead) ? BARE : BARE_IN_LIST),
  secretLength(value, lead) {
    const [, password, quote] = lead;
    if (value.length < 4 || standsIn(value)) return 0;
    if (isVariable(lead)) return password || value.length >= 8 ? value.length : 0;
    if (/^PASS[A-Z]+: $/.test(lead[0]) && /^[a-z-]+$/.test(value)) return value.length;
    if (!quote && CODE.test(value)) return 0;
    return (password ? !value.includes(' ') : looksRandom(value)) ? value.length : 0;
  },
};

export const LABELS = [urlPassword, curlPassword, authorization, assignment];
