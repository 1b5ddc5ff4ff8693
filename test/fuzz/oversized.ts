// Input on which a parser that is quadratic, or recursive, runs into its cap.

const CHARACTERS = Array.from('a0 \n\r\0"\'\\<{[(;-\u0301😀\ud800\x1b');
const OPENINGS = ['\x1b[', '\x1b]', '1;', 'a ', 'A=1 ', ' \n', '<a>', '<system-reminder>', '{"type":', '<<A\n'];
const UNITS = [...CHARACTERS, ...OPENINGS, 'oct-recall '];

/** For each piece of syntax, a text of about `length` characters that repeats it. */
export const longRuns = (length: number) => UNITS.map((unit) => unit.repeat(length / unit.length));

const DEPTH = 20_000;

/** As JSON text, since it is too deep to be written from a value. */
export const DEEP_JSON = ['['.repeat(DEPTH) + ']'.repeat(DEPTH), `${'{"content":'.repeat(DEPTH)}0${'}'.repeat(DEPTH)}`];

const MARK = 'the-place';

/** The record as JSON, with the text `json` in its `position`-th place. */
export function replacePlace(record: unknown, position: number, json: string) {
  let place = 0;
  const wanted = position % placesIn(record);
  return JSON.stringify(record, (_, old) => (place++ === wanted ? MARK : old)).replace(`"${MARK}"`, () => json);
}

export function placesIn(record: unknown) {
  let places = 0;
  JSON.stringify(record, (_, old) => (places++, old));
  return places;
}

const PROSE = /^(text|content|command|cmd|output|aggregated_?output|message|thinking|result|delta|summary|diff)$/i;

/** The record with `run` in the middle of each text in it, where its type and ids still say how to read it. */
export function lengthen(value: any, run: string, name = ''): any {
  if (Array.isArray(value)) return value.map((item) => lengthen(item, run, name));
  if (value instanceof Object)
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, lengthen(field, run, key)]));
  if (typeof value !== 'string' || !PROSE.test(name)) return value;
  return value.slice(0, value.length / 2) + run + value.slice(value.length / 2);
}
