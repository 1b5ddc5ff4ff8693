/** A shorter line of a value is more likely to be a brace or a heading than a part worth hiding everywhere. */
const SHORTEST_LINE = 16;
/** Shorter base64 turns up in ordinary words. */
const SHORTEST_BASE64 = 6;

/** Every way in which a program is likely to print `value`. */
export function spellingsOf(value: string): string[] {
  const core = value.trim();
  if (core === '') return [];
  const lines = core.split('\n').map((line) => line.trim());
  return [
    core,
    core.replace(/\r?\n/g, '\n'),
    core.replace(/\r?\n/g, '\r\n'),
    ...['+', '-', ' '].map((sign) => core.replace(/\r?\n/g, `\n${sign}`)),
    core.replaceAll("'", `'\\''`),
    // Lines are printed apart, too: numbered, indented, or as a diff.
    ...lines.filter((line) => line.length >= SHORTEST_LINE).flatMap((line) => [line, ...inStringLiteral(line)]),
    ...inJson(core).flatMap((escaped) => [escaped, escapeJson(escaped)]),
    ...inStringLiteral(core).flatMap((escaped) => [escaped, escapeJson(escaped)]),
    ...inUrl(core),
    ...inBase64(core).filter((encoded) => encoded.length >= SHORTEST_BASE64),
  ];
}

function escapeJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Encoders differ on what else they escape: Python all but ASCII, Go what HTML minds, PHP the slash. */
function inJson(value: string): string[] {
  const unicode = (unit: string): string => `\\u${hex(unit).padStart(4, '0')}`;
  return withAndWithout(
    [escapeJson(value)],
    (text) => text.replace(/[^\0-\x7f]/g, unicode),
    (text) => text.replace(/[<>&\u2028\u2029]/g, unicode),
    (text) => text.replaceAll('/', '\\/'),
    (text) => text.replace(/(?<=\\u)[\da-f]{4}/g, (digits) => digits.toUpperCase()),
  );
}

/**
 * Python's `repr` and Node's `console.log` double a backslash, and escape a quote only if it is the one they chose.
 * Python shows bytes beyond ASCII in hex. A shell's `declare -p` and `printf %q` escape what the shell would expand.
 */
function inStringLiteral(value: string): string[] {
  const escaped = escapeJson(value).replaceAll('\\"', '"');
  const hexBytes = (text: string): string => Buffer.from(text).toString('hex').replace(/../g, '\\x$&');
  const literals = withAndWithout(
    [escaped],
    (text) => text.replaceAll("'", "\\'"),
    (text) => text.replace(/[^\0-\x7f]+/g, hexBytes),
    (text) => text.replace(/\\u00(?=[01])/g, '\\x'),
  );
  return [...literals, value.replace(/["$`\\]/g, '\\$&'), value.replace(/[ !"$&'()*,;<>?[\\\]^`{|}]/g, '\\$&')];
}

function inUrl(value: string): string[] {
  const whole = value.toWellFormed();
  const percent = (character: string): string => `%${hex(character).toUpperCase()}`;
  const component = encodeURIComponent(whole);
  return withAndWithout(
    [encodeURI(whole), component, component.replace(/[!'()*]/g, percent), component.replace(/[!'()~]/g, percent)],
    (text) => text.replaceAll('%20', '+'),
    (text) => text.replaceAll('%2F', '/'),
    (text) => text.replace(/%[\dA-F]{2}/g, (escape) => escape.toLowerCase()),
  );
}

/** Inside longer data a value starts at one of three alignments, and shares a character with each neighbour. */
function inBase64(value: string): string[] {
  const bytes = Buffer.from(value);
  const embedded = [0, 1, 2].map((lead) =>
    Buffer.concat([Buffer.alloc(lead), bytes])
      .toString('base64')
      .slice(Math.ceil((lead * 4) / 3), Math.floor(((lead + bytes.length) * 4) / 3)),
  );
  const alone = [value, `${value}\n`].map((text) => Buffer.from(text).toString('base64'));
  return [...embedded, ...alone].flatMap((encoded) => [
    encoded,
    encoded.replaceAll('=', ''),
    encoded.replaceAll('=', '').replaceAll('+', '-').replaceAll('/', '_'),
    encodeURIComponent(encoded),
  ]);
}

/** The texts under every combination of the changes. */
function withAndWithout(texts: string[], ...changes: ((text: string) => string)[]): string[] {
  return changes.reduce((all, change) => [...new Set([...all, ...all.map(change)])], texts);
}

function hex(unit: string): string {
  return unit.charCodeAt(0).toString(16);
}
